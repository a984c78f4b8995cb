package claude

import (
	"strings"
	"testing"

	"shed-ext-rc/internal/lanes/lanetest"
)

const empty = `ready, composer ""`

func TestRecordedScreens(t *testing.T) {
	lanetest.ReadsRecorded(t, RemoteControl{}, "claude", map[string]string{
		"trust":                       "needs-trust, a trust dialog Down",
		"trust-yes-selected":          "needs-trust, a trust dialog Enter",
		"bypass":                      "starting, a warning about bypassing permissions Down",
		"api-key":                     "starting, a menu",
		"not-logged-in":               "needs-auth",
		"rc-needs-subscription":       `needs-auth, composer ""`,
		"ready":                       empty,
		"reply-quoting-not-logged-in": empty,
		"working":                     empty + ", busy",
		"queued":                      empty + ", busy",
		"draft":                       `ready, composer "half a thought"`,
		"draft-multiline":             `ready, composer "first line second line"`,
		"draft-long":                  `ready, composer "[Pasted text #1 +39 lines]"`,
		"permission":                  "ready, an approval dialog",
		"question":                    "ready, a question",
	})
}

func TestRemoteControlScreens(t *testing.T) {
	const url, rule = "https://claude.ai/code/session_01a-B_c", "────────\n"
	lanetest.Reads(t, RemoteControl{}, map[string]string{
		"\n  " + url + "\n" + rule + "> Try \"lint\"\n" + rule + "  ? for shortcuts": empty + ", " + url,
		"\n" + rule + "❯\n" + rule + "  Remote Control connecting…":                  `starting, composer ""`,
		"\n" + rule + "❯ \x1b[7mr\x1b[0;2mun the tests\x1b[0m\n" + rule:              empty,
		"\n  a tall\n  draft\n" + rule + "  ⏸ manual mode on":                        `ready, composer "a tall draft"`,
		"\n   1. Yes\n You can answer in a moment\n" + rule + "❯\n" + rule:           "ready, an approval dialog",
		"✳ demo\n" + rule + "! ls\n" + rule:                                          "ready, a menu",
		"\n Quick safety check\n ❯ 1. Yes, I trust this folder\n   2. No, exit":      "needs-trust, a trust dialog Enter",
	})
}

func TestBrokerScreens(t *testing.T) {
	const url = "https://claude.ai/code?environment=env_7z"
	lanetest.Reads(t, Broker{}, map[string]string{
		"\nConnecting":                   "starting",
		"\nConnected\n" + url:            "ready, " + url,
		"\nReconnecting\n" + url:         "reconnecting, " + url,
		"\nError: Workspace not trusted": "needs-trust",
		"\nRun `claude auth\nlogin`":     "needs-auth",
	})
}

func TestPastesStayUnderTheWrappingLimits(t *testing.T) {
	prompt := "!" + strings.Repeat("é", 900) + strings.Repeat("line\n", 9) + `end\`
	pieces, err := RemoteControl{}.Pastes(prompt)
	if err != nil {
		t.Fatal(err)
	}
	lanetest.Same(t, strings.Join(pieces, ""), " "+prompt+" ")
	for _, piece := range pieces {
		if len(piece) > 800 || strings.Count(piece, "\n") > 2 || strings.ToValidUTF8(piece, "") != piece {
			t.Errorf("claude would wrap or garble %q", piece)
		}
	}
	if _, err := (RemoteControl{}).Pastes("exit"); err == nil {
		t.Error("exit was taken for a prompt")
	}
}

func FuzzScreen(f *testing.F) { lanetest.FuzzScreens(f, RemoteControl{}, "claude") }

func FuzzBrokerScreen(f *testing.F) { lanetest.FuzzScreens(f, Broker{}, "claude") }
