package hub

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// host is the lanes.Host of one session's watcher.
type host struct {
	tracker *tracker
	panes   chan *lanes.Pane
	// pin is what the session stores. It belongs to the watcher's goroutine.
	pin string
}

func newHost(t *tracker, pin string) *host {
	return &host{tracker: t, panes: make(chan *lanes.Pane, 1), pin: pin}
}

func (h *host) Panes() <-chan *lanes.Pane { return h.panes }

func (h *host) Files() *lanes.FileWatch { return h.tracker.hub.files.Watch() }

func (h *host) Report(report lanes.Report) {
	select {
	case h.tracker.reports <- report:
	case <-h.tracker.ended:
	}
}

func (h *host) Pin(ctx context.Context, id string) {
	session := h.tracker.view.Load().session
	// Whoever typed a prompt may have stored another since we did.
	if id == h.pin && (id != "" || session.Pane.Pin == "") || session.Pane.Dead {
		return
	}
	if err := h.tracker.hub.machine.Pin(ctx, session, id); err == nil {
		h.pin = id
	} else if ctx.Err() == nil {
		h.Logf("cannot store the conversation's id: %v", err)
	}
}

func (h *host) HasRival() bool {
	ours := h.tracker.view.Load().session
	here, _ := os.Stat(ours.Info.Workdir)
	return slices.ContainsFunc(h.tracker.hub.all(), func(other *tracker) bool {
		if other == h.tracker || other.kind.Agent.Program().Name != ours.Kind.Agent.Program().Name {
			return false
		}
		there, _ := os.Stat(other.view.Load().info.Workdir)
		return os.SameFile(here, there)
	})
}

func (h *host) Type(ctx context.Context, message string) error {
	prompt, err := checkPrompt(message)
	if err != nil {
		return err
	}
	return h.tracker.deliver(ctx, prompt, nil)
}

func (h *host) Operate(ctx context.Context, use func(lanes.Terminal) error) error {
	return h.tracker.operate(ctx, func(terminal *rc.Terminal) error { return use(terminal) })
}

func (h *host) Logf(format string, args ...any) {
	log.Printf("%s: %s", h.tracker.slug, text.Field(fmt.Sprintf(format, args...)))
}
