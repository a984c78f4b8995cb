package opencode

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	firstRedial, lastRedial = 100 * time.Millisecond, 5 * time.Second
	// seedMessages is how far back a conversation is read.
	seedMessages = 250
	// autoPatience is how long opencode has to answer its own ask before it is
	// taken to be for a person after all.
	autoPatience = 3 * time.Second
)

// Watch implements lanes.Watchable.
func (Agent) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	w := &watcher{host: host, pane: &lanes.Pane{}, first: pane, sessions: map[string]session{}, busy: map[string]bool{}}
	w.server, _ = serverOf(pane)
	return w
}

// watcher is a second client of the server in the session's opencode.
type watcher struct {
	host   lanes.Host
	server *server // nil if the session records no port
	// pinned is the conversation on the screen, or nil. Only Run changes it.
	pinned atomic.Pointer[conversation]
	// agent is the composer's label when it was last in sight.
	agent atomic.Pointer[string]

	// picking is set while the list of conversations is open, which puts the pin in doubt.
	picking atomic.Bool

	// The rest belongs to Run.
	first, pane *lanes.Pane
	fold        fold
	// folded is the conversation that the fold's rows are from.
	folded   string
	sessions map[string]session
	busy     map[string]bool
	// prompted is the conversation whose turn began since the list was opened. That
	// event can overtake the snapshot of the list's closing.
	prompted string
	// leavingHome is until when a snapshot of the home screen may be stale.
	leavingHome time.Time
	auto        bool
	// held are the asks that opencode is expected to answer by itself.
	held    []lanes.Ask
	release <-chan time.Time
}

func (w *watcher) Run(ctx context.Context) {
	w.fold.SetLink(lanes.LinkDown)
	if w.server == nil {
		w.host.Report(w.fold.Take())
		return
	}
	w.see(w.first)
	for pause := firstRedial; ctx.Err() == nil; pause = min(2*pause, lastRedial) {
		// Once opencode has exited, the port may be anybody's.
		var redial <-chan time.Time
		if !w.pane.Dead && (Agent{}).Read(w.pane).State != wire.Starting {
			if w.follow(ctx) {
				pause = firstRedial
			}
			redial = time.After(pause)
		}
		w.fold.SetLink(lanes.LinkDown)
		w.host.Report(w.fold.Take())
		select {
		case <-ctx.Done():
		case <-redial:
		case pane := <-w.host.Panes():
			w.see(pane)
		}
	}
}

// follow lasts as long as one connection, and reports whether it ever worked.
func (w *watcher) follow(ctx context.Context) (connected bool) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	events := w.server.events(ctx)
	for !w.pane.Dead {
		var err error
		select {
		case event, open := <-events:
			if !open {
				return connected
			}
			kind := event.Get("type").Str
			if kind == "server.connected" {
				// Events wait while the past is read, so none can fall in between.
				err = w.resume(ctx)
				connected = err == nil
			} else if !strings.HasSuffix(kind, ".delta") {
				err = w.event(ctx, kind, event.Get("properties"))
			}
		case pane := <-w.host.Panes():
			if before := w.see(pane); connected {
				err = w.followScreen(ctx, before)
			}
		case <-w.release:
			for _, ask := range w.held {
				w.fold.Ask(ask)
			}
			w.held = nil
		}
		if err != nil {
			if ctx.Err() == nil {
				w.host.Logf("reading opencode: %v", err)
			}
			return false
		}
		if connected && len(events) == 0 {
			w.host.Report(w.fold.Take())
		}
	}
	return connected
}

// see takes a snapshot, and returns the one before.
func (w *watcher) see(pane *lanes.Pane) (before *lanes.Pane) {
	if label, auto := shownAgent(pane); label != "" {
		w.agent.Store(&label)
		w.auto = auto
	}
	before, w.pane = w.pane, pane
	return before
}

func (w *watcher) event(ctx context.Context, kind string, properties gjson.Result) error {
	id := properties.Get("sessionID").Str
	switch kind {
	case "session.created", "session.updated":
		return w.sessionChanged(ctx, kind == "session.created", properties.Get("info"))
	case "session.deleted":
		if w.isPinned(properties.Get("info.id").Str) {
			return w.moveTo(ctx, "")
		}
	case "session.status":
		if err := w.statusChanged(ctx, id, properties.Get("status.type").Str != "idle"); err != nil {
			return err
		}
	case "permission.asked", "question.asked":
		w.fold.At(time.Now())
		if w.owns(ctx, id) {
			w.ask(w.wholeAsk(ctx, properties))
		}
	case "permission.replied", "question.replied", "question.rejected":
		w.fold.At(time.Now())
		w.settle(properties.Get("requestID").Str, decisionOf(properties.Get("reply").Str))
	}
	if w.isPinned(id) {
		w.fold.event(kind, properties, time.Now())
	}
	return nil
}

// wholeAsk adds a command's directory. Only its call has that, a moment after the ask.
func (w *watcher) wholeAsk(ctx context.Context, request gjson.Result) lanes.Ask {
	const patience, pace = 500 * time.Millisecond, 3 * time.Millisecond
	ask := askOf(request)
	asker, ok := w.server.conversation(request.Get("sessionID").Str)
	if !ok || !request.Get("metadata.command").Exists() {
		return ask
	}
	path := "/message/" + url.PathEscape(request.Get("tool.messageID").Str)
	for deadline := time.Now().Add(patience); ; time.Sleep(pace) {
		message, _ := asker.get(ctx, path) // without it, the ask is shown as it came
		state := message.Get(fmt.Sprintf("parts.#(callID==%q).state", request.Get("tool.callID").Str))
		if state.Get("status").Str != "pending" || time.Now().After(deadline) {
			ask.Tool.Detail = w.pane.RunIn(state.Get("input.workdir").Str, ask.Tool.Detail)
			return ask
		}
	}
}

func (w *watcher) ask(ask lanes.Ask) {
	if ask.Tool == nil || !w.auto && w.pane.Env[autoKey] == "" {
		w.fold.Ask(ask)
		return
	}
	w.held, w.release = append(w.held, ask), time.After(autoPatience)
}

func (w *watcher) settle(id string, decision wire.Decision) {
	w.held = slices.DeleteFunc(w.held, func(ask lanes.Ask) bool { return ask.ID == id })
	w.fold.Settle(id, decision)
}

// seed reads the pinned conversation as it is now.
func (w *watcher) seed(ctx context.Context) error {
	pinned := w.pinned.Load()
	if pinned == nil {
		return nil
	}
	// The status comes first, so that a turn is never ended short of its messages.
	statuses, err := w.server.get(ctx, "/session/status")
	if err != nil {
		return err
	}
	messages, err := pinned.get(ctx, fmt.Sprintf("/message?limit=%d", seedMessages))
	if err != nil {
		return err
	}
	w.fold.history(messages, cmp.Or(statuses.Get(pinned.id+".type").Str, "idle"))
	return w.seedAsks(ctx)
}

func (w *watcher) seedAsks(ctx context.Context) error {
	var open []lanes.Ask
	for _, path := range []string{"/permission", "/question"} {
		requests, err := w.server.get(ctx, path)
		if err != nil {
			return err
		}
		for _, request := range requests.Array() {
			if w.owns(ctx, request.Get("sessionID").Str) {
				open = append(open, w.wholeAsk(ctx, request))
			}
		}
	}
	w.held = nil
	for _, known := range w.fold.Asks() {
		if !slices.ContainsFunc(open, func(ask lanes.Ask) bool { return ask.ID == known.ID }) {
			w.fold.Settle(known.ID, "")
		}
	}
	for _, ask := range open {
		w.ask(ask)
	}
	return nil
}
