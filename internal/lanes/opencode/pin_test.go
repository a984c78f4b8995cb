package opencode

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
)

// pinHost keeps the pin, and is asked for nothing else.
type pinHost struct {
	lanes.Host
	pin string
}

func (h *pinHost) Pin(_ context.Context, id string) { h.pin = id }

// Events and snapshots race, and the real program cannot be made to lose that race.
func TestATurnThatOvertakesTheClosingOfTheListKeepsItsPin(t *testing.T) {
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "[]") }))
	defer empty.Close()
	host := &pinHost{}
	w := &watcher{
		host: host, server: &server{base: empty.URL, client: empty.Client()}, pane: &lanes.Pane{},
		sessions: map[string]session{"ses_a": {id: "ses_a", directory: "/project", title: "Alike"}}, busy: map[string]bool{},
	}
	show := func(screen string) error {
		pane := lanetest.Recorded(t, "opencode/"+screen)
		pane.Workdir, pane.Title = "/project", "OC | Alike"
		return w.followScreen(t.Context(), w.see(pane))
	}
	if err := errors.Join(show("sessions-dialog"), w.statusChanged(t.Context(), "ses_a", true), show("ready-conversation")); err != nil {
		t.Fatal(err)
	}
	lanetest.Same(t, host.pin, "ses_a")
}
