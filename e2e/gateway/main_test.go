// Package gateway runs the gateway, with real ssh to its hosts and a real browser
// on its page.
package gateway

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A site is a machine with a gateway, and another, "far", that it serves.
type site struct {
	rig.Client
	rig.Gateway
	t         *testing.T
	near, far *rig.World
	ssh       *rig.SSH
}

const farHub = "/api/sheds/far/rc/v1"

func newSite(t *testing.T, options ...rig.Option) *site {
	t.Helper()
	t.Parallel()
	s := &site{t: t, near: rig.New(t), far: rig.New(t, options...)}
	s.ssh = s.far.SSH(t)
	s.ssh.Introduce(s.near, "far")
	return s
}

// start returns once the far host is within reach.
func (s *site) start(flags ...string) *site {
	s.t.Helper()
	s.Gateway = s.near.StartGateway(append([]string{"--host", "far=far"}, flags...)...)
	s.Client = s.Gateway.Client(s.near)
	s.awaitStatus("far", wire.ShedRunning)
	return s
}

func (s *site) awaitStatus(name, status string) (shed wire.Shed) {
	s.t.Helper()
	rig.Eventually(s.t, name+" to be "+status, func() error {
		if shed = rig.Decode[wire.Shed](s.near, s.Get("/api/sheds/"+name).Body); shed.Status != status {
			return fmt.Errorf("it is %+v", shed)
		}
		return nil
	})
	return shed
}

// simulateHub stands in for the hub of a world, behind its real bridge.
func simulateHub(t *testing.T, w *rig.World, routes map[string]http.HandlerFunc) {
	t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/v1/health", replying(wire.Health{App: wire.HubApp}))
	for pattern, handle := range routes {
		mux.Handle(pattern, handle)
	}
	listener, err := net.Listen("tcp", w.HubAddr)
	check(t, err)
	server := &http.Server{Handler: mux}
	t.Cleanup(func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
}

func replying(body any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _ = web.Reply(w, http.StatusOK, body) }
}

// streaming sends the frames and stays open.
func streaming(frames string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		queue := make(chan []byte, 1)
		queue <- []byte(frames)
		web.DefaultPace.Stream(r.Context(), w, queue)
	}
}

// awaitEvent waits until there have been count events of a name, with a text in their data.
func awaitEvent(t *testing.T, events func() []rig.Event, count int, name, data string) {
	t.Helper()
	rig.Eventually(t, name+" with "+data, func() error {
		if len(slices.DeleteFunc(events(), func(e rig.Event) bool { return e.Name != name || !strings.Contains(e.Data, data) })) < count {
			return fmt.Errorf("got %v", events())
		}
		return nil
	})
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	rig.Eventually(t, what, func() error {
		if !done() {
			return errors.New("not yet")
		}
		return nil
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%.1000q lacks %q", text, part)
	}
}

// answered checks a status and a code, as in "404 NOT_FOUND".
func answered(t *testing.T, response rig.Response, want string) {
	t.Helper()
	if got := strings.TrimSpace(fmt.Sprint(response.Status, " ", response.Code)); got != want {
		t.Fatalf("got %s, want %s: %.500s", got, want, response.Body)
	}
}
