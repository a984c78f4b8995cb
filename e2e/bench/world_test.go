package bench

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// world is a rig's world with stand-ins for agents.
type world struct {
	*rig.World
	b        *testing.B
	listener *net.UnixListener
	links    map[string]*link
}

func newWorld(b *testing.B) *world {
	w := &world{World: rig.New(b), b: b, links: map[string]*link{}}
	for name := range programs {
		w.Install(name, got(os.Executable()))
	}
	w.listener = got(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(w.Home, linkSocket)}))
	b.Cleanup(func() {
		_ = w.listener.Close()
		for _, l := range w.links {
			_ = l.conn.Close()
		}
	})
	return w
}

func (w *world) check(err error) {
	w.b.Helper()
	if err != nil {
		w.b.Fatal(err)
	}
}

func (w *world) expect(ok bool, format string, args ...any) {
	w.b.Helper()
	if !ok {
		w.b.Fatalf(format, args...)
	}
}

func (w *world) hubPID() int { return rig.Fetch[wire.Health](w.World, "/v1/health").PID }

// hear returns a stand-in's next note of a kind.
func (w *world) hear(name, what string) note {
	w.b.Helper()
	n, err := w.link(name).next(what, rig.Patience)
	w.check(err)
	return n
}

func (w *world) link(name string) *link {
	for w.links[name] == nil {
		must(w.listener.SetDeadline(time.Now().Add(rig.Patience)))
		conn, err := w.listener.Accept()
		w.check(err)
		l := newLink(conn)
		hello, err := l.next(saidHello, rig.Patience)
		w.check(err)
		w.links[hello.Text] = l
	}
	return w.links[name]
}

// start returns once a session is ready and the hub knows it.
func (w *world) start(kind, slug string) {
	w.Create(kind, slug)
	w.link(slug)
	w.AwaitSession(slug, "to be ready", func(s wire.Session) bool { return s.State == wire.Ready })
}

// cue has a stand-in do something, and returns when it began to.
func (w *world) cue(name, what, text string) time.Time {
	w.b.Helper()
	w.link(name).send(note{What: what, Text: text})
	return w.hear(name, what).At
}

// entered returns when a stand-in had Enter, which must be after the whole prompt.
func (w *world) entered(slug, prompt string) time.Time {
	w.b.Helper()
	n := w.hear(slug, saidEnter)
	w.expect(n.Text == text.Digest(prompt) && n.Size == len(prompt), "%s was given something other than %.60q", slug, prompt)
	return n.At
}

// pipe runs a command of the product that must succeed, and returns its stdout.
func (w *world) pipe(stdin string, args ...string) string {
	w.b.Helper()
	result := w.RunStdin(stdin, args...)
	w.expect(result.Code == 0, "%.100q: exit code %d\n%s", args, result.Code, result.Stderr)
	return result.Stdout
}
