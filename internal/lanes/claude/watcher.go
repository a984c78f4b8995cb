package claude

import (
	"context"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/wire"
)

const (
	// The transcript trails the status file. The end of a turn waits this long
	// for its last message, and then this long to be given up as unrecorded.
	lastWordPatience = 300 * time.Millisecond
	endPatience      = 2 * time.Second
)

// Watch implements lanes.Watchable.
func (RemoteControl) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	return &watcher{host: host, pane: pane, agent: RemoteControl{}}
}

// Watch implements lanes.Watchable.
func (Broker) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	return &watcher{host: host, pane: pane, agent: Broker{}, many: true}
}

// watcher takes the activity from claude's status file, and all else from the
// transcript that the file names.
type watcher struct {
	host  lanes.Host
	agent lanes.Agent
	// many means that the pane runs any number of claudes.
	many  bool
	pane  *lanes.Pane
	files *lanes.FileWatch
	timer *time.Timer

	store  store
	pid    int
	status status // zero without a status file
	// idleSince is when the status was first seen idle with the turn still open.
	idleSince time.Time
	// answeredAt is when the hub last answered for a person. For a moment after
	// that, the status still says waiting.
	answeredAt time.Time
	// hookLag is how long a hook may take to say what the status is waiting for.
	hookLag time.Duration

	session string
	tail    *lanes.Tail
	fold    transcript
}

func (w *watcher) Run(ctx context.Context) {
	defer w.begin()()
	for {
		w.update()
		w.report(ctx)
		select {
		case <-ctx.Done():
			return
		case w.pane = <-w.host.Panes():
		case <-w.files.Changed():
		case <-w.timer.C:
		}
	}
}

func (w *watcher) begin() (end func()) {
	w.files, w.timer = w.host.Files(), time.NewTimer(endPatience)
	return func() { w.files.Follow() }
}

func (w *watcher) report(ctx context.Context) {
	w.host.Report(w.fold.Take())
	if w.session != "" {
		w.host.Pin(ctx, w.session)
	}
}

func (w *watcher) update() {
	if w.pid == 0 || w.many || !proc.Alive(w.pid) {
		w.store, w.status = storeOf(w.pane), status{}
		w.follow(w.store.statusPrefix(), w.store.project(w.pane.RealWorkdir())+"/")
		w.pid = w.store.claudeIn(w.pane, w.many)
	}
	if w.pid != 0 {
		w.follow(w.watchedStatus())
		// A file that is caught half written leaves the last status standing.
		if st, ok := w.store.status(w.pid); ok {
			w.status = st
		}
	}
	if w.identify() && w.pid != 0 {
		w.follow(w.watchedStatus())
	}
	if w.tail != nil {
		w.tail.Read(&w.fold)
	}
	w.settleActivity(time.Now())
}

func (w *watcher) watchedStatus() string {
	if w.many {
		return w.store.statusPrefix()
	}
	return w.store.statusPath(w.pid)
}

func (w *watcher) follow(prefixes ...string) {
	if w.tail != nil {
		prefixes = append(prefixes, w.tail.Path)
	}
	w.files.Follow(prefixes...)
}

// identify asks, in order of certainty, which conversation the pane is in, and
// reports whether that is a new answer.
func (w *watcher) identify() (moved bool) {
	session, cwd := w.status.SessionID, w.status.Cwd
	switch {
	case session != "", w.session != "":
	case isSessionID(w.pane.Pin):
		session, cwd = w.pane.Pin, w.pane.RealWorkdir()
	case !w.pane.Dead && !w.pane.CreatedAt.IsZero() && w.agent.Read(w.pane).State == wire.Ready && !w.host.HasRival():
		// A release without a status file leaves only place and time to go by.
		session, cwd = w.store.onlyCandidate(w.pane), w.pane.RealWorkdir()
	}
	if session == "" || session == w.session {
		return false
	}
	if w.tail != nil {
		w.tail.Read(&w.fold)
		w.fold.abandon()
		w.fold.Switch(time.Now())
	}
	w.session, w.tail = session, &lanes.Tail{Path: w.store.transcript(session, cwd), Logf: w.host.Logf}
	w.fold.SetSource(w.tail.Path)
	return true
}

func (w *watcher) settleActivity(now time.Time) {
	if w.status.Status == "" {
		w.fold.SetLink("")
		w.fold.Set(w.fold.activity())
		return
	}
	w.fold.SetLink(lanes.LinkUp)
	w.fold.AtLeast(time.UnixMilli(w.status.UpdatedAt))
	activity := wire.NeedsInput
	switch {
	case w.status.asking() && now.Sub(w.answeredAt) < endPatience && time.UnixMilli(w.status.UpdatedAt).Before(w.answeredAt):
		activity = wire.Working
		w.timer.Reset(endPatience)
	case w.status.asking() && now.Sub(time.UnixMilli(w.status.UpdatedAt)) < w.hookLag:
		activity = wire.Working // an open ask outranks this
		w.timer.Reset(w.hookLag)
	case w.status.asking():
		activity = wire.NeedsApproval
	case w.inTurn():
		activity = wire.Working
	}
	if w.status.Status == "busy" || w.status.Status == "waiting" || !w.fold.open {
		w.idleSince = time.Time{}
	} else if w.awaitsTranscript(now) {
		activity = wire.Working
	}
	w.fold.Set(activity)
}

// inTurn leaves out a claude that is busy only with a sub-agent in the background.
func (w *watcher) inTurn() bool {
	return w.status.Status == "busy" && (w.fold.open || !w.fold.endedAt.After(time.UnixMilli(w.status.UpdatedAt)))
}

// awaitsTranscript is for a claude that is idle while its transcript is still in a turn.
func (w *watcher) awaitsTranscript(now time.Time) bool {
	if w.idleSince.IsZero() {
		w.idleSince = now
	}
	switch idle := now.Sub(w.idleSince); {
	case idle < lastWordPatience && !w.fold.answered:
		w.timer.Reset(lastWordPatience - idle)
		return true
	case idle < endPatience:
		w.timer.Reset(endPatience - idle)
	default:
		w.fold.abandon()
	}
	return false
}
