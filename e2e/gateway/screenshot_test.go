//go:build fixtures

package gateway

import (
	"flag"
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

var allShots = flag.String("shots", "", "a folder for screenshots of every view, size and theme")

func sampleSession(slug, kind string, activity wire.Activity, minutes int, last string) wire.Session {
	return wire.Session{
		Slug: slug, Kind: kind, State: wire.Ready, Workdir: "/srv/api",
		Live: wire.Live{Activity: activity, ActivityAt: wire.Stamp(time.Now().Add(-time.Duration(minutes) * time.Minute)), LastMessage: last},
	}
}

func sampleFeed() (page wire.Page) {
	for i, row := range []wire.Message{
		{Role: wire.RoleUser, Type: wire.TypeText, Text: "The checkout tests fail about one run in five. Find out why, and fix it."},
		{Type: wire.TypeReasoning, Text: "Run them repeatedly under the race detector first."},
		{Type: wire.TypeToolUse, Tool: &wire.Tool{Name: "Bash", Detail: "go test -race -count 20 ./checkout"}},
		{Type: wire.TypeToolResult, Tool: &wire.Tool{Detail: "WARNING: DATA RACE\nWrite at checkout/cart.go:88"}},
		{Type: wire.TypeText, Text: "It is a **data race**. `Cart.Total` caches its result without the lock:\n\n```go\nif c.total == nil {\n\tc.total = c.sum()\n}\n```\n\n" +
			"1. Take the lock in `Total`.\n2. Run the tests 200 times to be sure."},
	} {
		row.Seq = uint64(i + 1)
		page.Messages = append(page.Messages, row)
	}
	return page
}

// TestScreenshots draws the README's picture, from sample sessions.
func TestScreenshots(t *testing.T) {
	s := newSite(t)
	asking := sampleSession("flaky-checkout", "claude-live", wire.NeedsApproval, 0, "awaiting approval: Edit — checkout/cart.go")
	asking.PendingApprovals = []wire.Approval{{ID: "a", Decisions: wire.Decisions(), Tool: &wire.Tool{
		Name: "Edit", Detail: "/srv/api/checkout/cart.go\n-\tif c.total == nil {\n+\tc.mu.Lock()\n+\tdefer c.mu.Unlock()\n+\tif c.total == nil {",
	}}}
	unsure := sampleSession("rate-limits", "codex-live", wire.NeedsApproval, 4, "awaiting answer: Where should the counters live?")
	unsure.PendingQuestions = []wire.Inquiry{{ID: "b", Questions: []wire.Question{{Text: "Where should the counters live?", Options: []wire.Option{
		{Label: "Redis", Description: "Shared between replicas."}, {Label: "In memory", Description: "Simpler, but per replica."},
	}}}}}
	hub := func(w *rig.World, sessions ...wire.Session) {
		simulateHub(t, w, map[string]http.HandlerFunc{
			"/v1/events": streaming(""), "/v1/sessions": replying(wire.Sessions{Sessions: sessions}), "/v1/sessions/{slug}/messages": replying(sampleFeed()),
			"/v1/sessions/{slug}/screen": replying(wire.Screen{Styled: "\x1b[1m  Would you like to run the following command?\x1b[m\n\n  $ go test ./...\n\n" +
				"\x1b[36m› 1. Yes, proceed (y)\x1b[m\n  2. No, and tell Codex what to do differently (esc)\n\n\x1b[2m  Press enter to confirm or esc to cancel\x1b[m"}),
		})
	}
	hub(s.far, asking, unsure, sampleSession("upgrade-deps", "opencode", wire.Working, 12, "Two modules are left."))
	hub(s.near, sampleSession("release-notes", "codex", wire.NeedsInput, 95, "The draft is in CHANGELOG.md."), sampleSession("logs", "shell", wire.Idle, 300, ""))
	s.ssh.Introduce(s.near, "build")
	s.Gateway = s.near.StartGateway("--host", "build", "--host", "local", "--host", "gpu=ssh://"+rig.FreeAddr(t))
	b := s.browse(s.Printed)
	shoot := func(path, hash, shown, theme string, width int) {
		check(t, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: theme}}}.Call(b))
		b.MustSetViewport(width, 800, 1, width < 800).MustEval(`(hash) => { location.hash = hash }`, hash)
		b.sees("(3) Sessions")
		b.sees(shown)
		await(t, "the buttons", func() bool { return b.js(`() => !document.querySelector(".card .choices :disabled")`) == "true" })
		b.MustScreenshot(path)
	}
	shoot(filepath.Join(rig.ModuleRoot(t), "docs", "page.png"), "host=build&slug=flaky-checkout", "200 times", "light", 1280)
	if *allShots == "" {
		return
	}
	for name, view := range map[string][2]string{
		"list": {"all", "logs"}, "approval": {"host=build&slug=flaky-checkout", "200 times"}, "question": {"host=build&slug=rate-limits", "200 times"},
		"terminal": {"host=local&slug=logs", "proceed"}, "new": {"new", "Directory"},
	} {
		for _, theme := range []string{"light", "dark"} {
			for _, width := range []int{390, 1280} {
				shoot(filepath.Join(*allShots, fmt.Sprint(width, "-", theme, "-", name, ".png")), view[0], view[1], theme, width)
			}
		}
	}
}
