//go:build fixtures

package capture

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"shed-ext-rc/e2e/rig"
)

const (
	claudeFooter      = "manual mode on"
	claudeBusy        = "esc to interrupt"
	claudeTurnEnd     = `"subtype":"turn_duration"`
	claudeInterrupted = `[Request interrupted by user`
)

// newClaude returns a claude that is past onboarding and trusts its directory.
func newClaude(t *testing.T) *session {
	t.Helper()
	s := newSession(t, "claude", rig.Claude)
	s.record = s.recordFile(".claude/projects/*/*.jsonl")
	setClaudeConfig(s, "hasCompletedOnboarding", true)
	setClaudeConfig(s, "projects", map[string]any{s.dir: map[string]bool{"hasTrustDialogAccepted": true}})
	return s
}

func setClaudeConfig(s *session, key string, value any) {
	path := filepath.Join(s.world.Home, ".claude.json")
	text, err := os.ReadFile(path)
	s.check(err)
	var config map[string]any
	s.check(json.Unmarshal(text, &config))
	config[key] = value
	text, err = json.Marshal(config)
	s.check(err)
	s.world.WriteFile(path, string(text))
}

func startClaude(s *session, mode string, args ...string) {
	s.start(append([]string{"--name", "demo", "--permission-mode", mode}, args...)...)
}

func TestClaudeTrust(t *testing.T) {
	s := newClaude(t)
	setClaudeConfig(s, "projects", struct{}{})
	startClaude(s, "default")
	s.capture("trust", "❯ No, exit", "to cancel")
	s.answer("Down", "❯ No, exit")
	s.capture("trust-yes-selected", "❯ Yes, I trust")
}

func TestClaudeBypass(t *testing.T) {
	s := newClaude(t)
	s.world.Setenv("IS_SANDBOX", "1") // Otherwise root may not use this mode.
	startClaude(s, "bypassPermissions")
	s.capture("bypass", "Yes, I accept", "to cancel")
}

func TestClaudeAPIKey(t *testing.T) {
	s := newClaude(t)
	setClaudeConfig(s, "customApiKeyResponses", struct{}{})
	startClaude(s, "default")
	s.capture("api-key", "use this API key?", "to cancel")
}

func TestClaudeNotLoggedIn(t *testing.T) {
	s := newClaude(t)
	s.world.Setenv("ANTHROPIC_API_KEY", "")
	startClaude(s, "default")
	s.capture("not-logged-in", "Not logged in", claudeFooter)
}

func TestClaudeRemoteControl(t *testing.T) {
	s := newClaude(t)
	startClaude(s, "default", "/rc")
	s.capture("rc-needs-subscription", "subscription", claudeFooter)
}

func TestClaudeComposer(t *testing.T) {
	s := newClaude(t)
	startClaude(s, "default")
	s.capture("ready", claudeFooter, "✳ demo")
	s.captureDrafts("[Pasted text")

	s.submit("SAY:The log says that you are not logged in.\n\nNot logged in · run /login")
	s.awaitRecord(claudeTurnEnd)
	s.capture("reply-quoting-not-logged-in", "● The log says", claudeFooter, "!"+claudeBusy)

	s.submit("QUESTION")
	s.capture("question", "Which colour?", "Type something")
}

func TestClaudeTurns(t *testing.T) {
	const dialog = "Do you want to"
	s := newClaude(t)
	finish := func(marker string) {
		s.awaitRecord(marker)
		s.await(claudeFooter, "!"+claudeBusy)
	}
	startClaude(s, "default")
	s.await(claudeFooter)

	s.submit("RUN:echo hello")
	finish(claudeTurnEnd)

	s.submit("ASK:touch approved")
	s.capture("permission", dialog, "to cancel")
	s.answer("1", dialog)
	finish(claudeTurnEnd)

	s.submit("ASK:touch declined")
	s.await(dialog)
	s.answer("Escape", dialog)
	finish(claudeInterrupted)

	s.submit("PATCH:notes.txt")
	s.await(dialog)
	s.answer("1", dialog)
	finish(claudeTurnEnd)

	s.submit("HOLD")
	s.capture("working", "holding", claudeBusy)
	s.press("Escape")
	finish(claudeInterrupted)

	s.submit("FAIL")
	finish(`"isApiErrorMessage":true`)

	// Only a prompt that is queued during a tool call joins the running turn.
	s.submit("ASK:until [ -e go ]; do sleep 0.1; done")
	s.await(dialog)
	s.answer("1", dialog)
	s.enter("SAY:this was queued")
	s.capture("queued", "queued messages", claudeBusy)
	s.world.WriteFile("project/go", "")
	s.awaitPrompt("SAY:this was queued")
	finish(claudeTurnEnd)

	s.submit(longText)
	finish(claudeTurnEnd)
	s.saveRecord("transcript.jsonl", s.record())
}
