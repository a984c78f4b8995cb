// Package codex is the lane of OpenAI's codex.
package codex

import (
	"slices"

	"shed-ext-rc/internal/lanes"
)

// Agent is the codex terminal UI, running its turns in its own process.
type Agent struct{}

// Program implements lanes.Agent.
func (Agent) Program() lanes.Program {
	return lanes.Program{
		Name: "codex", Executable: "codex", Install: "npm install -g @openai/codex", Tested: "0.177.4",
		Settings: []string{"CODEX_HOME", "HOME"},
		Markers:  []string{"CODEX_THREAD_ID", "CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI"},
	}
}

// Launch implements lanes.Agent. The shared daemon is refused because it would
// go on with a turn after the session was killed.
func (Agent) Launch(r lanes.Request) (lanes.Command, error) {
	flags, distrusted := overrides(r)
	return lanes.Command{Argv: slices.Concat([]string{"codex", "--no-daemon"}, flags, posture(r.Mode)), AsksForTrust: distrusted}, nil
}

// overrides last for one run, so the user's config.toml is never written.
func overrides(r lanes.Request) (flags []string, distrusted bool) {
	flags, distrusted = trust(r)
	return append(flags, "-c", `tui.terminal_title=["activity","run-state","thread-id"]`, "-c", "check_for_update_on_startup=false"), distrusted
}

func posture(mode string) []string {
	switch mode {
	case lanes.ModeAuto:
		return []string{"--ask-for-approval", "on-request", "--sandbox", "workspace-write"}
	case lanes.ModeSkip:
		return []string{"--dangerously-bypass-approvals-and-sandbox"}
	default:
		return nil
	}
}

// Pastes implements lanes.Agent. Codex trims the padding, which keeps a leading
// "!" from running a command and a final "$word" from opening a popup.
func (Agent) Pastes(prompt string) ([]string, error) {
	return []string{" " + prompt + " "}, nil
}
