package opencode

import (
	"testing"

	"shed-ext-rc/internal/lanes/lanetest"
)

const empty = `ready, composer ""`

func TestRecordedScreens(t *testing.T) {
	lanetest.ReadsRecorded(t, Agent{}, "opencode", map[string]string{
		"needs-auth":         "needs-auth",
		"ready-home":         empty,
		"ready-conversation": empty,
		"plan":               empty,
		"working":            empty + ", busy",
		"draft":              `ready, composer "half a thought"`,
		"draft-multiline":    `ready, composer "first line second line"`,
		"draft-long":         `ready, composer "[Pasted ~40 lines]"`,
		"permission":         "ready, an approval dialog",
		"question":           "ready, a question",
		"sessions-dialog":    "ready, a menu",
	})
}

func TestOtherScreens(t *testing.T) {
	lanetest.Reads(t, Agent{}, map[string]string{
		"\n": "starting",
		"\n ┃\n ┃             ~/sidebar\n ┃  Build · M  • v1\n ╹▀▀▀▀▀▀▀▀▀▀▀▀":       empty,
		"\n ┃  Ask anything...\n ┃  Build\n\n  tab agents  ctrl+p commands":         empty,
		"\n ┃\n ┃  Build · No provider selected\n ╹▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀▀": "needs-auth",
	})
}

func TestHomeAndAgent(t *testing.T) {
	for name, want := range map[string]bool{"ready-home": true, "draft": true, "ready-conversation": false, "permission": false} {
		lanetest.Same(t, atHome(lanetest.Recorded(t, "opencode/"+name)), want)
	}
	for name, want := range map[string]string{"ready-home": "Build", "plan": "Plan", "permission": ""} {
		label, _ := shownAgent(lanetest.Recorded(t, "opencode/"+name))
		lanetest.Same(t, label, want)
	}
}

func FuzzScreen(f *testing.F) { lanetest.FuzzScreens(f, Agent{}, "opencode") }
