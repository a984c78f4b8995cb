// Package hub is the daemon that tells what each session is doing.
//
// One tmux.Monitor reads the panes. Each session has a tracker, whose goroutine
// alone owns its signals, merges them into an activity and publishes an
// immutable view; its lane's watcher runs beside it. A tracker never waits on
// tmux, an agent or a client, so one slow party delays no other.
//
// A session's events are in order, and each follows the change that it tells
// of: a client that reads after an event sees at least that change. A subscriber
// that falls behind loses events, and nobody else notices.
//
// The hub stores nothing. A new one rebuilds all from tmux and the agents' records.
package hub

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// catchUpPatience is how long a request waits for new watchers to catch up.
const catchUpPatience = time.Second

type hub struct {
	machine   *rc.Machine
	settings  Settings
	monitor   *tmux.Monitor
	files     *lanes.Notifier
	events    *web.Broker
	notifier  *notifier
	startedAt time.Time
	// listed is set once tmux has answered. Until then the hub cannot say that
	// there are no sessions.
	listed atomic.Bool
	// subscribers may take half of the connections, which leaves the rest for requests.
	subscribers atomic.Int64
	// idle fires when there have been no sessions for a while.
	idle *time.Timer
	// stop ends the hub.
	stop context.CancelFunc

	// trackers is by slug. Only the monitor's goroutine changes it.
	mu       sync.RWMutex
	trackers map[string]*tracker
}

func newHub(machine *rc.Machine, client *tmux.Client, settings Settings, stop context.CancelFunc) *hub {
	h := &hub{
		machine: machine, settings: settings, stop: stop, files: lanes.NewNotifier(),
		notifier: newNotifier(machine.NotifyPath()), startedAt: time.Now(),
		idle: time.NewTimer(settings.IdleExit), trackers: map[string]*tracker{},
	}
	h.monitor = tmux.NewMonitor(client, h, settings.Polling)
	h.events = web.NewBroker(h.monitor.SetAudience)
	return h
}

// watch follows the sessions until ctx ends.
func (h *hub) watch(ctx context.Context) {
	h.monitor.Run(ctx)
	for _, t := range h.all() {
		t.end()
	}
	h.files.Close()
	h.notifier.close()
}

// Saw implements tmux.Observer.
func (h *hub) Saw(pane tmux.Pane) (changed bool) {
	session := rc.Describe(pane)
	t := h.tracker(session.Info.Slug)
	if t != nil && t.follows(session) {
		return t.observe(session)
	}
	if t != nil {
		t.end()
	}
	t = newTracker(h, session)
	h.mu.Lock()
	h.trackers[session.Info.Slug] = t
	h.mu.Unlock()
	h.idle.Stop()
	t.start()
	return true
}

// Lost implements tmux.Observer.
func (h *hub) Lost(session string) {
	slug := strings.TrimPrefix(session, tmux.Prefix)
	t := h.tracker(slug)
	if t == nil {
		return
	}
	t.end()
	h.mu.Lock()
	delete(h.trackers, slug)
	if len(h.trackers) == 0 {
		h.idle.Reset(h.settings.IdleExit)
	}
	h.mu.Unlock()
	h.events.Publish(web.Frame(nil, wire.EventSession, wire.SessionEvent{Subject: wire.Subject{Slug: slug}}))
}

func (h *hub) tracker(slug string) *tracker {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.trackers[slug]
}

// all returns the trackers in order of slug.
func (h *hub) all() []*tracker {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return slices.SortedFunc(maps.Values(h.trackers), func(a, b *tracker) int { return strings.Compare(a.slug, b.slug) })
}

// refresh returns once the hub knows the sessions as they are now.
func (h *hub) refresh(ctx context.Context) error {
	// A hub that is stopping may have seen a session that it will not follow.
	if err := cmp.Or(h.monitor.Sync(ctx), ctx.Err()); err != nil {
		return wire.TmuxUnavailable.Errorf("%v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpPatience)
	defer cancel()
	for _, t := range h.all() {
		select {
		case <-t.caughtUp:
			t.showObserved()
		case <-ctx.Done():
		}
	}
	h.listed.Store(true)
	return nil
}

// ready holds a request back until the hub has its first listing.
func (h *hub) ready(ctx context.Context) error {
	if h.listed.Load() {
		return nil
	}
	return h.refresh(ctx)
}

// lookup returns the tracker of a slug.
func (h *hub) lookup(ctx context.Context, slug string) (*tracker, error) {
	if err := h.ready(ctx); err != nil {
		return nil, err
	}
	if t := h.tracker(slug); t != nil {
		return t, nil
	}
	return nil, wire.UnknownSlug.Errorf("there is no session %q", slug)
}
