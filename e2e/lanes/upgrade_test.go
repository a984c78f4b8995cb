package lanes

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestReplacingTheBinaryUnderAnAsk(t *testing.T) {
	eachUnstarted(t, steeredKinds, func(s *session) {
		t, w, k := s.t, s.World, s.kind
		installed := filepath.Join(w.Home, "shed-ext-rc")
		run := func(program string, args ...string) {
			t.Helper()
			if out, err := w.Command(program, args...).CombinedOutput(); err != nil {
				t.Fatalf("%s %q: %v: %s", program, args, err, out)
			}
		}
		run("install", rig.Binary(t), installed)
		if err := os.Chtimes(installed, time.Time{}, time.Now().Add(-24*time.Hour)); err != nil {
			t.Fatal(err)
		}
		run(installed, "create", "--kind", k.name, "--slug", s.slug, "--workdir", s.dir, "--permission-mode", k.mode, "--wait")
		run(installed, "send", s.slug, "ASK:touch before")
		s.approval("before")
		oldHub := rig.Fetch[wire.Health](w, "/v1/health").PID

		run("install", rig.Binary(t), installed)
		run(installed, "approve", s.slug)
		s.awaitFile("before")
		s.settled()
		equal(t, "the old hub still serves", rig.Fetch[wire.Health](w, "/v1/health").PID == oldHub, false)

		s.ask("after")
		run(installed, "approve", s.slug)
		s.awaitFile("after")
	})
}
