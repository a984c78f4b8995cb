package soak

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// serveUnder starts a hub after a script has set its limits.
func (w world) serveUnder(script string, wrapper ...string) {
	w.t.Helper()
	argv := slices.Concat(wrapper, []string{"sh", "-c", script + ` && exec "$0" serve --detach`, rig.Binary(w.t)})
	w.succeeded(w.Exec("", argv[0], argv[1:]...))
}

// checkSight shows that the hub hears of sessions, screens and transcripts by itself.
func (w world) checkSight(s *subscriber) {
	w.t.Helper()
	w.Setenv("SHED_RC_NO_HUB", "1")
	var slugs []string
	for i := range sized(3, 12) {
		slug := fmt.Sprint("s", i)
		slugs = append(slugs, slug)
		w.Create("codex", slug)
		w.await(slug+" to be heard of", func() bool { return !s.of(slug).appeared.IsZero() })
	}
	for _, slug := range slugs {
		w.succeeded(w.RunStdin("hello", "prompt", slug))
	}
	for _, slug := range slugs {
		w.AwaitRow(slug, "assistant/text: heard: hello")
		w.Paste(slug, "crash")
		w.Press(slug, "Enter")
	}
	for _, slug := range slugs {
		w.AwaitSession(slug, "to be dead", func(s wire.Session) bool { return s.State == wire.Dead })
	}
	w.Tmux("kill-server")
	w.awaitLives([]*subscriber{s}, slugs)
}

func TestOutOfWatches(t *testing.T) {
	t.Parallel()
	for _, limit := range []string{"1 >/proc/sys/user/max_inotify_instances", "0 >/proc/sys/user/max_inotify_watches", "3 >/proc/sys/user/max_inotify_watches"} {
		t.Run(limit[:1], func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			// In a user namespace, these files hold that namespace's own limits.
			private := []string{"unshare", "--user", "--map-current-user", "--keep-caps"}
			if exec.Command(private[0], append(private[1:], "sh", "-c", "echo "+limit)...).Run() == nil {
				w.serveUnder("echo "+limit, private...)
			} else {
				t.Log("there are no user namespaces, so the hub is told to poll")
				w.serveUnder("export SHED_RC_HUB_WATCH=poll")
			}
			w.checkSight(w.subscribe())
		})
	}
}

func TestOutOfDescriptors(t *testing.T) {
	t.Parallel()
	const limit = 64
	w := newWorld(t)
	w.serveUnder(fmt.Sprint("ulimit -n ", limit))
	first := w.subscribe()
	for range 2 * limit {
		w.subscribeDeaf()
	}
	w.checkSight(first)
}
