package cursor

import (
	"testing"

	"shed-ext-rc/internal/lanes/lanetest"
)

const (
	empty    = `ready, composer ""`
	footer   = "\n\n  Auto · 3%\n  ~/api · main"
	composer = "\n  → Add a follow-up" + footer
)

func TestScreens(t *testing.T) {
	lanetest.Reads(t, Agent{}, map[string]string{
		"\n  Cursor Agent":                                  "starting",
		"\n  Press any key to log in...":                    "needs-auth",
		"\n  Press any key to log in..." + composer:         empty,
		"\n  → Plan, search, build anything" + footer:       empty,
		"\n  → Add a follow-up    ctrl+c to stop" + footer:  empty + ", busy",
		"\n  → half a\n    thou" + footer:                   `ready, composer "half a thou"`,
		"\n Run this command?\n" + composer:                 empty,
		"\n Delete this file?\n  - Delete (y)\n" + composer: empty,
	})
}

func TestEveryApprovalDialog(t *testing.T) {
	for _, dialog := range []string{
		" Run this command?\n Not in allowlist: make\n  → Run (once) (y)\n    Add Shell(make) to allowlist? (tab)\n    Run Everything (shift+tab)",
		" Run this command?\n Hook requested approval: audit\n    Run (once) (y)\n  → Checking Run Everything availability (loading)",
		" Run this command outside the sandbox?\n  → Run outside sandbox (once) (y)\n    Run in Sandbox (shift+tab)",
		" Run this MCP tool?\n    Run (once) (y)\n    Allowlist MCP Tool (tab)\n  → Reject & propose changes\n    Skip (esc or n)",
		" Delete this file?\n    Delete (y)\n  → Keep (n)",
		" Write to this file?\n in /etc/x\n    Proceed (y)\n  → Reject & propose changes (esc or n or p)\n    Add to allowlist (tab)",
		" Proceed with this edit?\n  → Proceed (y)",
		" Allow this web search?\n    Allow search (y)\n  → Skip",
		" Allow this web fetch?\n    Fetch (y)\n  → Always allow example.com (tab)\n    Skip",
		"  → Run (once) (y)\n    Skip & tell the agent what to do instead (esc or n)", // the headline has scrolled off
	} {
		const want = "ready, an approval dialog"
		lanetest.Reads(t, Agent{}, map[string]string{"\n" + dialog: want, "\n" + dialog + "\n" + composer: want})
	}
}

func FuzzScreen(f *testing.F) {
	lanetest.FuzzScreens(f, Agent{}, "", composer, "\n Run this command?\n  → Run (once) (y)\n    Skip\n"+composer)
}
