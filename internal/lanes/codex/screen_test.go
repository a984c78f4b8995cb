package codex

import (
	"strings"
	"testing"

	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

const empty = `ready, composer ""`

func TestRecordedScreens(t *testing.T) {
	lanetest.ReadsRecorded(t, Agent{}, "codex", map[string]string{
		"starting":              "starting",
		"sign-in":               "needs-auth",
		"trust":                 "needs-trust, a trust dialog Enter",
		"ready":                 empty,
		"approval-answered":     empty,
		"interrupted":           empty,
		"reply-quoting-dialogs": empty,
		"working":               empty + ", busy",
		"draft":                 `ready, composer "half a thought"`,
		"draft-multiline":       `ready, composer "first line second line"`,
		"draft-long":            `ready, composer "[Pasted Content 1359 chars]"`,
		"approval-exec":         "ready, an approval dialog",
		"approval-patch":        "ready, an approval dialog",
		"question":              "ready, a question",
		"picker":                "ready, a menu",
	})
}

// Another tool's session has codex's default title, so the frame must do alone.
func TestScreensWithoutOurTitle(t *testing.T) {
	for _, name := range []string{"ready", "working", "draft", "approval-exec", "approval-patch", "question"} {
		pane := lanetest.Recorded(t, "codex/"+name)
		want := lanetest.Describe(Agent{}.Read(pane))
		pane.Title = "project"
		lanetest.Same(t, lanetest.Describe(Agent{}.Read(pane)), want)
	}
}

func TestOlderScreens(t *testing.T) {
	lanetest.Reads(t, Agent{}, map[string]string{
		"\n› \x1b[2mExplain this codebase\x1b[0m\n\n  gpt-5.4 high · ~":                      empty,
		"\n⚠ MCP failed: token_expired\n\n› Ask Codex to do anything\n\n  100% context left": empty,
		"\n›\n\n  gpt-5.4 · /srv/data · Data center\n  move · Main\n  ? for shortcuts":       empty,
		"\n›\n\n  gpt-5.4 · /srv/data · Data center move":                                    empty,
		"\n› one\n\n  two\n\n  gpt-5.4 high · ~":                                             `ready, composer "one two"`,
		"\n• Working (3s • esc to interrupt)\n\n›\n\n  gpt-5.4 high · ~":                     empty + ", busy",
		"\n  Do you trust the contents of this directory?\n\n  1. Yes, continue\n› 2. No":    "needs-trust, a trust dialog Up",
		"\n  Update available\n\n› 1. Update now\n  2. Skip\n\n  enter continue · esc skip":  "starting, a menu",
	})
}

func TestTitleStatesTheActivity(t *testing.T) {
	for name, want := range map[string]wire.Activity{"ready": wire.NeedsInput, "working": wire.Working, "approval-exec": "", "starting": ""} {
		lanetest.Same(t, Agent{}.Read(lanetest.Recorded(t, "codex/"+name)).Stated, want)
	}
}

func TestApprovalSummaryNamesTheCommand(t *testing.T) {
	summary := Agent{}.Read(lanetest.Recorded(t, "codex/approval-exec")).Dialog.Summary
	if !strings.HasPrefix(summary, "Would you like to run") || !strings.Contains(summary, "$ touch") || strings.Contains(summary, "Yes") {
		t.Errorf("summary = %q", summary)
	}
}

func FuzzScreen(f *testing.F) { lanetest.FuzzScreens(f, Agent{}, "codex") }
