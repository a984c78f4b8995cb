package soak

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// Each round kills the hub as a real claude is prompted or asks, and then has the
// next hub settle that ask.
func TestHubIsKilledAroundAnAsk(t *testing.T) {
	t.Parallel()
	w := newWorld(t, rig.WithAgents(rig.Claude))
	dir := w.GitDir("project")
	w.Create("claude-live", "a", "--workdir", dir, "--permission-mode", "default")
	for i := range sized(2, 100) {
		file := fmt.Sprintf("file-%d.txt", i)
		text, allow := "ASK:echo ran >>"+file, i%2 == 0
		pid, finish := w.hubPID(), w.begin(text, rig.Binary(t), "send", "a")
		w.strike(pid, 300*time.Millisecond)
		sent := finish()
		// A caller who got an error looks before trying again.
		if w.Must("wait", "a"); sent.Code != 0 && !slices.Contains(w.Model.Prompts(), text) {
			w.Must("send", "a", text)
		}
		w.AwaitSession("a", "to ask about "+file, func(s wire.Session) bool {
			asks := s.PendingApprovals
			return len(asks) == 1 && asks[0].Tool != nil && strings.Contains(asks[0].Tool.Detail, file)
		})
		w.require(read(filepath.Join(dir, file)) == "", "%s was made unasked", file)
		verb, want := "deny", ""
		if allow {
			verb, want = "approve", "ran\n"
		}
		w.Must(verb, "a")
		w.AwaitActivity("a", wire.NeedsInput)
		w.require(read(filepath.Join(dir, file)) == want, "after %s, %s has %q", verb, file, read(filepath.Join(dir, file)))
		prompts := w.Model.Prompts()
		w.require(len(prompts) == i+1 && prompts[i] == text, "the model has had %q", prompts)
	}
	w.windDown("a")
}
