package field_test

import (
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/wire"
)

func TestServeDetachAndStop(t *testing.T) {
	w := newWorld(t)
	w.Must("serve", "--stop")
	var starting sync.WaitGroup
	for range 4 {
		starting.Go(func() {
			if result := w.Run("serve", "--detach"); result != (rig.Result{}) {
				t.Errorf("%+v", result)
			}
		})
	}
	starting.Wait()
	first := w.health()
	w.equal("app", first.App, wire.HubApp)
	w.exits(w.Run("serve"), 0, "already running")
	w.Create("shell", "a")
	w.equal("the hub", w.health(), first)
	w.wantMode(filepath.Join(w.Home, ".shed-rc-hub"), 0o700)

	w.Subscribe() // it must not hold the hub up
	w.Must("serve", "--stop")
	w.await("the hub to exit", func() bool { return !proc.Alive(first.PID) })
	w.equal("sessions", slugsOf(w.list()), []string{"a"})
}

func TestServeInTheForeground(t *testing.T) {
	w := newWorld(t)
	hub := w.start("output", "serve")
	w.awaitFile("output", "listening on "+w.HubAddr)
	w.equal("pids", []int{w.health().PID, w.number(w.read(".shed-rc-hub/hub.pid"))}, []int{hub.Process.Pid, hub.Process.Pid})
	w.check(hub.Process.Signal(syscall.SIGTERM))
	w.check(hub.Wait())
	_, err := os.Stat(filepath.Join(w.Home, ".shed-rc-hub/hub.pid"))
	w.equal("the pid file is gone", os.IsNotExist(err), true)
}

func TestIdleExit(t *testing.T) {
	w := newWorld(t)
	w.StartSession("first", w.Home, "cat")
	w.Setenv("SHED_RC_HUB_IDLE_EXIT_MS", "200")
	w.Must("serve", "--detach")
	pid := w.health().PID
	w.Subscribe()
	w.shell("last") // which takes several idle periods
	w.Must("kill", "first")
	w.equal("the hub", w.health().PID, pid)
	w.Must("kill", "last")
	w.await("the hub to exit", func() bool { return !proc.Alive(pid) })
	w.contains(w.read(".shed-rc-hub/hub.log"), "without sessions")
}

func TestCreateMeetsAHubThatIsLeaving(t *testing.T) {
	w := newWorld(t)
	w.Setenv("SHED_RC_HUB_IDLE_EXIT_MS", "20")
	for range 20 {
		w.equal("warnings", w.exits(w.Run("create", "--kind", "shell", "--slug", "a"), 0).Stderr, "")
		w.equal("slug", w.Session("a").Slug, "a")
		w.Must("kill", "a")
	}
}

// occupy puts a server of the test's own on the world's hub port.
func (w world) occupy(handler http.HandlerFunc) {
	listener, err := net.Listen("tcp", w.HubAddr)
	w.check(err)
	server := &http.Server{Handler: handler}
	go server.Serve(listener) //nolint:errcheck // it ends with an error, when it is closed
	w.t.Cleanup(func() { server.Close() })
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
	<-r.Context().Done()
}

func TestStrangerOnThePort(t *testing.T) {
	for name, stranger := range map[string]http.HandlerFunc{
		"a web server": http.NotFound,
		"another app":  func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"app":"other"}`) },
		"silent":       neverAnswer,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.occupy(stranger)
			var running sync.WaitGroup
			for line, code := range map[string]int{"serve": 1, "serve --detach": 1, "serve --stop": 1, "status": 1, "create --kind shell --slug a": 0} {
				running.Go(func() {
					if result := w.Run(strings.Fields(line)...); result.Code != code || !strings.Contains(result.Stderr, "set SHED_RC_HUB_ADDR=") {
						t.Errorf("%s: %+v", line, result)
					}
				})
			}
			running.Wait()
			w.equal("sessions", slugsOf(w.list()), []string{"a"})
		})
	}
}

func TestNewerBinaryReplacesAnOlderHub(t *testing.T) {
	w := newWorld(t)
	older := filepath.Join(w.Home, "older")
	w.check(w.Command("cp", rig.Binary(t), older).Run())
	w.check(os.Chtimes(older, time.Time{}, time.Now().Add(-24*time.Hour)))
	w.check(w.Command(older, "create", "--kind", "shell", "--slug", "a").Run())
	old := w.health()
	w.list()
	w.equal("the hub after list", w.health(), old)

	w.contains(w.Must("status"), "shell")
	current := w.health()
	w.equal("the hub is newer", current.BuiltAt > old.BuiltAt, true)
	w.await("the old hub to exit", func() bool { return !proc.Alive(old.PID) })
	w.check(w.Command(older, "serve", "--detach").Run())
	w.equal("the hub after the older binary ran", w.health(), current)
}

func TestCreateWithoutAHub(t *testing.T) {
	w := newWorld(t, "codex")
	w.Setenv("SHED_RC_NO_HUB", "1")
	w.exits(w.kickOff("codex", "a", "hello"), 0)
	w.equal("activity", w.list()[0].Live, wire.Live{})
	w.equal("a hub is up", w.hubIsUp(), false)
	w.Must("serve", "--detach")
	live := w.AwaitSession("a", "to have its reply", func(s wire.Session) bool { return s.Activity == wire.NeedsInput }).Live
	w.equal("last message", live.LastMessage, "heard: hello")
	w.await("list to have the activity", func() bool { return w.list()[0].Live == live })
}
