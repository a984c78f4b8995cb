package codex

import (
	"context"
	"strings"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// Watch implements lanes.Watchable.
func (Agent) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	return &watcher{host: host, pane: pane}
}

// watcher follows the rollout of whichever thread the pane shows.
type watcher struct {
	host  lanes.Host
	pane  *lanes.Pane
	files *lanes.FileWatch
	fold  rollout

	// thread is the followed thread's id, or as much of it as is known.
	thread string
	store  store
	tail   *lanes.Tail // nil until the thread has a file, which is at its first prompt
}

func (w *watcher) Run(ctx context.Context) {
	w.files = w.host.Files()
	defer w.files.Follow()
	for {
		w.update()
		w.report(ctx)
		select {
		case <-ctx.Done():
			return
		case w.pane = <-w.host.Panes():
		case <-w.files.Changed():
		}
	}
}

func (w *watcher) report(ctx context.Context) {
	w.host.Report(w.fold.Take())
	// A thread with no file yet is pinned only to displace an older one.
	if w.tail != nil || w.thread != "" && w.pane.Pin != "" {
		w.host.Pin(ctx, w.thread)
	}
}

func (w *watcher) update() {
	w.identify()
	if w.thread != "" && w.tail == nil {
		days := w.store.around(beganAt(w.thread))
		w.files.Follow(days...)
		w.open(find(days, w.thread))
	}
	if w.tail != nil {
		w.files.Follow(w.tail.Path)
		w.tail.Read(&w.fold)
	}
}

// identify asks, in order of certainty, which thread the pane is in.
func (w *watcher) identify() {
	if thread := threadPrefix(w.pane.Title); thread != "" {
		w.moveTo(thread, "")
		return
	}
	switch path := heldOpen(w.pane); {
	case path != "":
		w.moveTo(threadOf(path), path)
	case w.thread != "":
	case threadID().MatchString(w.pane.Pin):
		w.moveTo(w.pane.Pin, "")
	case !w.pane.Dead && !w.pane.CreatedAt.IsZero() && (Agent{}).Read(w.pane).State == wire.Ready:
		// A release too old to name its thread leaves only place and time to go by.
		recent := storeOf(w.pane).around(time.Now())
		w.files.Follow(recent...)
		if path := onlyCandidate(recent, w.pane); path != "" && !w.host.HasRival() {
			w.moveTo(threadOf(path), path)
		}
	}
}

func (w *watcher) moveTo(thread, path string) {
	if w.thread != "" && (strings.HasPrefix(w.thread, thread) || strings.HasPrefix(thread, w.thread)) {
		return
	}
	if w.tail != nil {
		w.tail.Read(&w.fold)
		w.fold = rollout{Journal: w.fold.Journal}
		w.fold.Switch(time.Now())
	}
	w.thread, w.store, w.tail = thread, storeOf(w.pane), nil
	// Only a version 7 id tells which day's folder to look in.
	if path == "" && thread[14] != '7' {
		path = find(w.store.everywhere(), thread)
	}
	w.open(path)
}

func (w *watcher) open(path string) {
	if w.fold.SetSource(path); path != "" {
		w.thread, w.tail = threadOf(path), &lanes.Tail{Path: path, Logf: w.host.Logf}
	}
}
