package hub

import (
	"context"
	"sync/atomic"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// tracker follows one session for as long as it lives.
type tracker struct {
	hub    *hub
	slug   string
	kind   *rc.Kind
	feed   feed
	ledger ledger
	view   atomic.Pointer[view]
	// observed is the latest snapshot, which the view may not have yet.
	observed atomic.Pointer[rc.Session]

	watcher lanes.Watcher // nil if the screen is all there is
	host    *host
	// caughtUp is closed when the view first has all that can be known.
	caughtUp chan struct{}

	looks   chan look
	reports chan lanes.Report
	changes chan change
	cancel  context.CancelFunc
	ended   chan struct{}

	// seen belongs to the monitor's goroutine.
	seen look

	// The rest belongs to run.
	signals  signals
	episodes episodes
	turns    turns
	notices  notices
	notes    chan string
	// waiting withholds the activity until the watcher has caught up.
	waiting bool
}

// change is a handler's edit of the signals. shown is closed once a view has it.
type change struct {
	apply func(*signals)
	shown chan struct{}
}

func newTracker(h *hub, session *rc.Session) *tracker {
	t := &tracker{
		hub: h, slug: session.Info.Slug, kind: session.Kind, seen: firstLook(session),
		looks: make(chan look, 1), reports: make(chan lanes.Report), changes: make(chan change),
		caughtUp: make(chan struct{}), ended: make(chan struct{}),
	}
	t.signals.look, t.notices = t.seen, noticesOf(session, h.startedAt)
	t.feed.restart()
	if agent, ok := t.kind.Agent.(lanes.Watchable); ok && session.Info.Managed {
		t.host = newHost(t, session.Pane.Pin)
		t.watcher, t.waiting = agent.Watch(t.host, session.Pane), true
	}
	t.view.Store(t.render(&view{}, time.Now()))
	return t
}

func (t *tracker) start() {
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel = cancel
	t.hub.events.Publish(t.events(nil, &view{}, t.view.Load()))
	if t.watcher != nil {
		go t.watcher.Run(ctx)
	} else {
		close(t.caughtUp)
	}
	go t.run(ctx)
}

// end returns once the tracker will publish nothing more.
func (t *tracker) end() {
	t.cancel()
	<-t.ended
}

// follows tells the tracked session from a later one under the same slug.
func (t *tracker) follows(s *rc.Session) bool {
	before := t.seen.session
	if !s.Info.Managed && (s.Source.Server != before.Source.Server || s.Source.ID != before.Source.ID) {
		return false
	}
	return s.Info.Same(&before.Info)
}

// observe hands over a snapshot, and says whether it differs in more than a spinner.
func (t *tracker) observe(s *rc.Session) (changed bool) {
	before := t.seen.session
	t.seen, changed = t.seen.then(s)
	replace(t.looks, t.seen)
	t.observed.Store(s)
	if t.host != nil && (changed || s.Pane.Title != before.Pane.Title || s.Pane.Pin != before.Pane.Pin) {
		replace(t.host.panes, s.Pane)
	}
	return changed
}

// showObserved returns once the view has the latest snapshot.
func (t *tracker) showObserved() {
	if latest := t.observed.Load(); latest == nil || latest == t.view.Load().session {
		return
	}
	t.change(func(s *signals) {
		select {
		case s.look = <-t.looks:
		default:
		}
	})
}

// replace puts a value in a mailbox of one that has a single sender.
func replace[T any](mailbox chan T, value T) {
	select {
	case <-mailbox:
	default:
	}
	mailbox <- value
}

func (t *tracker) run(ctx context.Context) {
	defer close(t.ended)
	timer := time.NewTimer(0)
	if t.waiting {
		timer.Reset(catchUpPatience)
	}
	for {
		var frames []byte
		var edit change
		wasWaiting := t.waiting
		select {
		case <-ctx.Done():
			return
		case t.signals.look = <-t.looks:
		case report := <-t.reports:
			t.waiting, frames = false, t.take(report)
		case edit = <-t.changes:
			edit.apply(&t.signals)
		case <-timer.C:
			t.waiting = false
		}
		now := time.Now()
		if !t.waiting && t.kind.Feed == wire.FeedMessages && t.kind.Approvals == wire.ApprovalsTUI {
			frames = t.append(frames, t.episodes.follow(&t.signals.look, now))
		}
		before := t.view.Load()
		after := t.render(before, now)
		t.view.Store(after)
		t.hub.events.Publish(t.events(frames, before, after))
		if edit.shown != nil {
			close(edit.shown)
		}
		if !t.waiting {
			t.notify(ctx, after)
		}
		if wasWaiting && !t.waiting {
			close(t.caughtUp)
		}
		if wait, ok := t.signals.nextChange(now, t.hub.settings.Quiet); ok && !t.waiting {
			timer.Reset(wait)
		}
	}
}

// take applies a watcher's report, and returns the events of its rows.
func (t *tracker) take(report lanes.Report) (frames []byte) {
	t.signals.verdict = report.Verdict
	t.ledger.follow(report.Rows)
	if report.Restart {
		t.feed.restart()
	}
	if t.kind.Feed == wire.FeedMessages {
		frames = t.append(frames, report.Rows)
	}
	for _, turn := range report.Turns {
		// A conversation that is resumed brings its old turns along.
		if t.turns = t.turns.with(turn); turn.EndedAt.Before(t.signals.endedAt) || turn.EndedAt.Before(t.signals.session.Pane.CreatedAt) {
			continue
		}
		if t.signals.endedAt = turn.EndedAt; turn.EndedAt.After(t.hub.startedAt) {
			frames = web.Frame(frames, wire.EventTurn, wire.TurnEvent{Subject: wire.Subject{Slug: t.slug}, Status: turn.Reply.Status})
		}
	}
	return frames
}

// change returns once the view reflects an edit of the signals, and the ledger.
func (t *tracker) change(apply func(*signals)) {
	edit := change{apply: apply, shown: make(chan struct{})}
	select {
	case t.changes <- edit:
		<-edit.shown
	case <-t.ended:
	}
}

func (t *tracker) append(frames []byte, rows []wire.Message) []byte {
	for _, row := range rows {
		frames = web.Frame(frames, wire.EventMessage, wire.MessageEvent{Subject: wire.Subject{Slug: t.slug}, Seq: t.feed.add(row)})
	}
	return frames
}
