//go:build fixtures

package capture

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"shed-ext-rc/e2e/rig"
)

const (
	codexIdle     = "Ready |"
	codexBlocked  = "Action Required"
	codexComposer = "Ask Codex to do anything"
	codexTurnEnd  = `"type":"task_complete"`
	codexAborted  = `"type":"turn_aborted"`
)

func newCodex(t *testing.T, agent rig.Agent) *session {
	t.Helper()
	s := newSession(t, "codex", agent)
	s.record = s.recordFile(".codex/sessions/*/*/*/rollout-*.jsonl")
	return s
}

func codexArgs(extra ...string) []string {
	return append([]string{
		"--no-daemon",
		"-c", `tui.terminal_title=["activity","run-state","thread-id"]`,
		"-c", "check_for_update_on_startup=false",
		"--ask-for-approval", "on-request", "--sandbox", "workspace-write",
	}, extra...)
}

func codexTrustedArgs(dir string) []string {
	return codexArgs("-c", fmt.Sprintf(`projects={%q={trust_level="trusted"}}`, dir))
}

func TestCodexSignIn(t *testing.T) {
	s := newCodex(t, rig.Codex)
	s.check(os.Remove(filepath.Join(s.world.Home, ".codex", "config.toml")))
	s.start(codexTrustedArgs(s.dir)...)
	s.capture("sign-in", "1. Sign in with ChatGPT", "to continue")
}

func TestCodexTrust(t *testing.T) {
	s := newCodex(t, rig.Codex)
	s.start(codexArgs()...)
	s.capture("starting", codexComposer, "!scripted")
	s.capture("trust", "1. Trust and continue", "esc")
}

func TestCodexComposer(t *testing.T) {
	s := newCodex(t, rig.Codex)
	s.start(codexTrustedArgs(s.dir)...)
	s.capture("ready", codexIdle, codexComposer, "scripted")
	s.captureDrafts("[Pasted Content")

	s.submit("SAY:First it says Sign in with ChatGPT. Later it asks:\n\nWould you like to run the following command?")
	s.awaitRecord(codexTurnEnd)
	s.capture("reply-quoting-dialogs", codexIdle, "• First it says", "Worked for")

	s.press("BTab")
	s.await("Plan mode")
	s.submit("QUESTION")
	s.capture("question", codexBlocked, "enter to submit answer")
	s.press("Enter")
	s.awaitRecord(codexTurnEnd)
	s.await(codexIdle)

	s.enter("/model")
	s.capture("picker", "Select Model", "esc")
}

func TestCodexTurns(t *testing.T) {
	s := newCodex(t, rig.Codex)
	playCodexTurns(s, s.capture)
	s.saveRecord("rollout.jsonl", s.record())
}

func TestCodexTurnsInCodeMode(t *testing.T) {
	s := newCodex(t, rig.CodexCodeMode)
	playCodexTurns(s, func(_ string, anchors ...string) { s.await(anchors...) })
	s.saveRecord("rollout-code-mode.jsonl", s.record())
}

// playCodexTurns calls see at each screen worth keeping.
func playCodexTurns(s *session, see func(name string, anchors ...string)) {
	const dialog = "Press enter to confirm"
	finish := func(marker string) {
		s.awaitRecord(marker)
		s.await(codexIdle, "!"+dialog)
	}
	s.start(codexTrustedArgs(s.dir)...)
	s.await(codexIdle, codexComposer)

	s.submit("RUN:echo hello")
	finish(codexTurnEnd)

	s.submit("ASK:touch approved")
	see("approval-exec", codexBlocked, dialog)
	s.press("y")
	finish(codexTurnEnd)
	see("approval-answered", codexIdle, "You approved")

	s.submit("ASK:touch declined")
	s.await(codexBlocked, dialog)
	s.press("Escape")
	finish(codexAborted)

	s.submit("PATCH:../outside.txt")
	see("approval-patch", codexBlocked, dialog)
	s.press("y")
	finish(codexTurnEnd)

	s.submit("HOLD")
	see("working", "holding", "esc to interrupt", "!"+codexIdle)
	s.press("Escape")
	finish(codexAborted)
	see("interrupted", codexIdle, "interrupted", "!esc to interrupt")

	s.submit("FAIL")
	finish(codexTurnEnd)
}
