package hub

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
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

	watcher lanes.Watcher // nil if the screen is all there is
	host    *host
	// caughtUp is closed when the view first has all that can be known.
	caughtUp chan struct{}

	looks   chan look
	reports chan lanes.Report
	// decided asks for a new view after the ledger changed, and closes its
	// channel once there is one.
	decided chan chan struct{}
	cancel  context.CancelFunc
	ended   chan struct{}

	// seen belongs to the monitor's goroutine.
	seen look

	// The rest belongs to run.
	signals  signals
	episodes episodes
	// waiting withholds the activity until the watcher has caught up.
	waiting bool
}

// view is a session at one moment. It is never changed.
type view struct {
	signals
	info    wire.Session
	encoded []byte
}

func newTracker(h *hub, session *rc.Session) *tracker {
	t := &tracker{
		hub: h, slug: session.Info.Slug, kind: session.Kind, seen: firstLook(session),
		looks: make(chan look, 1), reports: make(chan lanes.Report), decided: make(chan chan struct{}),
		caughtUp: make(chan struct{}), ended: make(chan struct{}),
	}
	t.signals.look = t.seen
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
	t.hub.events.publish(t.changes(nil, &view{}, t.view.Load()))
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
	if t.host != nil && (changed || s.Pane.Title != before.Pane.Title || s.Pane.Pin != before.Pane.Pin) {
		replace(t.host.panes, s.Pane)
	}
	return changed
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
		var rendered chan struct{}
		wasWaiting := t.waiting
		select {
		case <-ctx.Done():
			return
		case t.signals.look = <-t.looks:
		case report := <-t.reports:
			t.waiting, frames = false, t.take(report)
		case rendered = <-t.decided:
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
		t.hub.events.publish(t.changes(frames, before, after))
		if rendered != nil {
			close(rendered)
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
	if t.kind.Feed != wire.FeedMessages {
		return nil
	}
	return t.append(nil, report.Rows)
}

func (t *tracker) append(frames []byte, rows []wire.Message) []byte {
	for _, row := range rows {
		frames = frame(frames, wire.EventMessage, wire.MessageEvent{Subject: wire.Subject{Slug: t.slug}, Seq: t.feed.add(row)})
	}
	return frames
}

func (t *tracker) render(before *view, now time.Time) *view {
	v := &view{signals: t.signals, info: t.signals.session.Info}
	v.info.State, v.verdict.Asks = v.state, t.ledger.undecided(v.verdict.Asks)
	if activity := v.activity(now, t.hub.settings.Quiet); activity != "" && !t.waiting {
		v.info.Live = wire.Live{Activity: activity, ActivityAt: v.since(activity, before, now), LastMessage: v.verdict.LastMessage}
		v.info.PendingApprovals = t.episodes.pending()
		if activity == wire.NeedsApproval {
			v.describeAsks()
		}
	}
	v.encoded = encode(&v.info)
	return v
}

func (v *view) describeAsks() {
	asks := v.trusted().Asks
	if len(asks) > 0 {
		v.info.LastMessage = text.Preview(asks[0].Summary)
	} else if v.asking != nil && v.asking.Summary != "" {
		v.info.LastMessage = text.Preview(v.asking.Summary)
	}
	for _, ask := range asks {
		if ask.Tool != nil {
			v.info.PendingApprovals = append(v.info.PendingApprovals, wire.Approval{ID: ask.ID, Status: wire.Pending, Decisions: wire.Decisions(), Tool: ask.Tool})
		}
	}
}

// since returns when an activity began, which may be before this hub did.
func (v *view) since(activity wire.Activity, before *view, now time.Time) string {
	switch {
	case activity == before.info.Activity:
		return before.info.ActivityAt
	case before.info.Activity != "" || activity == wire.Working:
		return wire.Stamp(now)
	case activity == v.verdict.Activity && !v.verdict.At.IsZero():
		return wire.Stamp(v.verdict.At)
	default:
		return wire.Stamp(v.movedAt)
	}
}

// changes appends the events that lead from one view to the next.
func (t *tracker) changes(frames []byte, before, after *view) []byte {
	subject := wire.Subject{Slug: t.slug}
	if session := lifecycle(after.info); !reflect.DeepEqual(session, lifecycle(before.info)) {
		frames = frame(frames, wire.EventSession, wire.SessionEvent{Subject: subject, Session: &session})
	}
	if activity := after.info.Activity; activity != "" && activity != before.info.Activity {
		frames = frame(frames, wire.EventActivity, wire.ActivityEvent{Subject: subject, Live: after.info.Live, State: after.info.State})
	}
	return frames
}

// lifecycle is a session as list would show it without a hub.
func lifecycle(info wire.Session) wire.Session {
	info.Live, info.PendingApprovals = wire.Live{}, nil
	return info
}
