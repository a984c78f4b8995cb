package opencode

import (
	"context"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
)

// opencode never says which conversation its screen shows. But its events and
// statuses are those of one process, so a root that begins or turns busy there
// is the one; and its terminal's title tells of a move without a prompt.

const (
	maxDepth    = 16 // of sub-agents
	maxSessions = 1024
	// homeLag is how long the home screen can outlast the start of a conversation.
	homeLag = 5 * time.Second
	// listenPatience bounds each half of Listen.
	listenPatience = 3 * time.Second
)

// session is what opencode's store says of a conversation.
type session struct {
	id, parent, directory, title string
	created, updated             int64
}

func sessionOf(info gjson.Result) session {
	field := func(name string) string { return strings.Clone(info.Get(name).Str) }
	return session{
		id: field("id"), parent: field("parentID"), directory: field("directory"), title: field("title"),
		created: info.Get("time.created").Int(), updated: info.Get("time.updated").Int(),
	}
}

// rootIn reports a conversation of a person's, in the pane's project.
func (s session) rootIn(pane *lanes.Pane) bool {
	within := func(inner, outer string) bool {
		rel, err := filepath.Rel(outer, inner)
		return err == nil && filepath.IsLocal(rel)
	}
	here := pane.RealWorkdir()
	return s.parent == "" && sessionID().MatchString(s.id) &&
		(within(here, s.directory) || within(s.directory, here) || s.directory == pane.Workdir)
}

func (s session) titled(shown string) bool {
	start, cut := strings.CutSuffix(shown, "...")
	if !cut {
		start, cut = strings.CutSuffix(shown, "…")
	}
	return s.title == shown || cut && strings.HasPrefix(s.title, start)
}

// Listen implements lanes.Pinner.
func (Agent) Listen(ctx context.Context, pane *lanes.Pane) (named func() string) {
	server, ok := serverOf(pane)
	if !ok || !atHome(pane) {
		return func() string { return "" }
	}
	events := server.events(ctx)
	next := func(kind string) gjson.Result {
		for timeout := time.After(listenPatience); ; {
			select {
			case event, open := <-events:
				if !open || event.Get("type").Str == kind {
					return event
				}
			case <-timeout:
				return gjson.Result{}
			}
		}
	}
	next("server.connected")
	return func() string {
		if s := sessionOf(next("session.created").Get("properties.info")); s.rootIn(pane) {
			return s.id
		}
		return ""
	}
}

func (w *watcher) isPinned(id string) bool {
	pinned := w.pinned.Load()
	return pinned != nil && pinned.id == id
}

func (w *watcher) remember(s session) session {
	if len(w.sessions) == maxSessions {
		clear(w.sessions)
	}
	w.sessions[s.id] = s
	return s
}

// describe returns the zero session for one that opencode does not know.
func (w *watcher) describe(ctx context.Context, id string) session {
	if s, known := w.sessions[id]; known || !sessionID().MatchString(id) {
		return s
	}
	info, err := w.server.get(ctx, "/session/"+id)
	if err != nil {
		return session{}
	}
	return w.remember(sessionOf(info))
}

// owns reports whether a conversation is the pinned one or one of its sub-agents'.
func (w *watcher) owns(ctx context.Context, id string) bool {
	for depth := 0; id != "" && depth < maxDepth; depth++ {
		if w.isPinned(id) {
			return true
		}
		id = w.describe(ctx, id).parent
	}
	return false
}

// pin changes the conversation, to none if id is empty, and reports whether it differs.
func (w *watcher) pin(ctx context.Context, id string) (moved bool) {
	next, ok := w.server.conversation(id)
	if w.isPinned(id) || !ok && w.pinned.Load() == nil {
		return false
	}
	w.pinned.Store(next)
	w.held = nil
	w.fold.SettleAll()
	w.fold.Set("")
	if ok && next.id != w.folded {
		if w.folded != "" {
			w.fold = fold{Journal: w.fold.Journal}
			w.fold.Switch(time.Now())
		}
		w.folded = next.id
	}
	if w.fold.SetSource(""); ok {
		w.fold.SetSource("opencode's conversation " + next.id)
	}
	w.host.Pin(ctx, id)
	return true
}

func (w *watcher) moveTo(ctx context.Context, id string) error {
	if !w.pin(ctx, id) {
		return nil
	}
	return w.seed(ctx)
}

func (w *watcher) sessionChanged(ctx context.Context, created bool, info gjson.Result) error {
	s := w.remember(sessionOf(info))
	switch {
	case !s.rootIn(w.pane):
	case created:
		w.pin(ctx, s.id) // it has no past to read
		w.leavingHome = time.Now().Add(homeLag)
	case w.folded == "" && !atHome(w.pane):
		return w.moveTo(ctx, s.id)
	}
	return nil
}

// statusChanged moves only to a root that was idle: one that the person has left
// may still be running, and says so at each step.
func (w *watcher) statusChanged(ctx context.Context, id string, busy bool) error {
	wasBusy := w.busy[id]
	if delete(w.busy, id); busy {
		w.busy[strings.Clone(id)] = true
	}
	if busy && !wasBusy && w.describe(ctx, id).rootIn(w.pane) {
		w.prompted = strings.Clone(id)
		return w.moveTo(ctx, id)
	}
	return nil
}

// resume finds the conversation after a time without events, and reads it.
func (w *watcher) resume(ctx context.Context) error {
	statuses, err := w.server.get(ctx, "/session/status")
	if err != nil {
		return err
	}
	clear(w.sessions)
	clear(w.busy)
	id := w.pane.Pin
	if pinned := w.pinned.Load(); pinned != nil {
		id = pinned.id
	}
	id = w.byTitle(ctx, id)
	for running, status := range statuses.Map() {
		if status.Get("type").Str == "idle" {
			continue
		}
		w.busy[running] = true
		// One that began after ours was last touched is where the person went.
		if s := w.describe(ctx, running); s.rootIn(w.pane) && s.created > w.describe(ctx, id).updated {
			id = running
		}
	}
	if atHome(w.pane) {
		id = ""
	}
	w.pin(ctx, id)
	w.fold.SetLink(lanes.LinkUp)
	return w.seed(ctx)
}

// followScreen acts on what a new snapshot says of the conversation.
func (w *watcher) followScreen(ctx context.Context, before *lanes.Pane) error {
	pinned := w.pinned.Load()
	if !atHome(w.pane) && atHome(before) {
		w.leavingHome = time.Time{}
	}
	picking := strings.Contains(overlay(w.pane), "Sessions")
	defer w.picking.Store(picking)
	switch {
	case picking:
		if !w.picking.Load() {
			w.prompted = ""
		}
		return nil
	case w.picking.Load() && !atHome(w.pane):
		// Titles may be alike. With no pin, the next message is typed, and shows the way.
		return w.moveTo(ctx, w.byTitle(ctx, w.prompted))
	case atHome(w.pane) && time.Now().Before(w.leavingHome):
		return nil
	case atHome(w.pane):
		return w.moveTo(ctx, "")
	case pinned != nil && shownTitle(w.pane) != shownTitle(before):
		delete(w.sessions, pinned.id) // the event of a new title may be still to come
		return w.moveTo(ctx, w.byTitle(ctx, pinned.id))
	case pinned == nil && (shownTitle(w.pane) != shownTitle(before) || w.pane.Pin != before.Pin || atHome(before)):
		return w.moveTo(ctx, w.byTitle(ctx, w.pane.Pin))
	}
	return nil
}

// byTitle returns the conversation that the terminal's title names: the presumed
// one if it fits, or else the only one in the project that does.
func (w *watcher) byTitle(ctx context.Context, presumed string) string {
	shown := shownTitle(w.pane)
	if shown == "" || w.describe(ctx, presumed).titled(shown) {
		return presumed
	}
	stored, err := w.server.get(ctx, "/session?search="+url.QueryEscape(strings.TrimRight(shown, ".…")))
	if err != nil {
		return presumed
	}
	var roots []string
	for _, info := range stored.Array() {
		s := sessionOf(info)
		switch {
		case !s.titled(shown):
		case s.parent != "" && s.parent == presumed: // a look at a sub-agent
			return presumed
		case s.rootIn(w.pane):
			roots = append(roots, s.id)
		}
	}
	return lanes.Sole(roots, func(string) bool { return true })
}
