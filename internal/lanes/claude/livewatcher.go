package claude

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const hookLag = 500 * time.Millisecond

// Watch implements lanes.Watchable.
func (Live) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	w := &liveWatcher{watcher: watcher{host: host, pane: pane, agent: Live{}, hookLag: hookLag}, inbox: lanes.NewInbox()}
	w.fold.onResult = w.callEnded
	return w
}

// liveWatcher is a watcher that also holds the permission hook's requests.
type liveWatcher struct {
	watcher
	inbox    *lanes.Inbox
	requests []*request
}

func (w *liveWatcher) Run(ctx context.Context) {
	defer w.inbox.Close()
	defer w.begin()()
	for {
		w.update()
		recheck := w.releaseAnswered()
		w.report(ctx)
		select {
		case <-ctx.Done():
			return
		case w.pane = <-w.host.Panes():
		case <-w.files.Changed():
		case <-w.timer.C:
		case <-recheck:
		case job := <-w.inbox.Jobs():
			job()
		}
	}
}

// Hook implements lanes.HookHandler. It lasts until the request is settled.
func (w *liveWatcher) Hook(ctx context.Context, hook lanes.Hook) ([]byte, error) {
	if hook.Event != permissionEvent || !gjson.ValidBytes(hook.Payload) {
		return nil, nil
	}
	r := newRequest(hook)
	err := w.inbox.Do(ctx, func() error {
		w.update() // the call's own row comes first
		if w.status.passed(r.At) && holdable(hook) {
			return lanes.ErrAnswered // the hook comes again if claude was only between dialogs
		}
		w.fold.At(time.Now())
		w.fold.Ask(r.ask(w.pane))
		w.requests = append(w.requests, r)
		return nil
	})
	if err != nil || !holdable(hook) {
		return nil, err
	}
	select {
	case reply := <-r.reply:
		return reply, nil
	case <-ctx.Done(): // claude ends the hook when the person says no
		_ = w.inbox.Do(context.WithoutCancel(ctx), func() error { w.settle(r, "", nil); return nil })
		return nil, errors.New("the hub is stopping")
	}
}

func (w *liveWatcher) settle(r *request, decision wire.Decision, reply []byte) {
	if i := slices.Index(w.requests, r); i >= 0 {
		w.requests = slices.Delete(w.requests, i, i+1)
		w.fold.AtLeast(time.Now())
		w.fold.Settle(r.ID, decision)
		r.reply <- reply
	}
}

// releaseAnswered lets go of the requests that the person has said yes to, which
// only claude's moving on shows. It returns when to look again.
func (w *liveWatcher) releaseAnswered() (recheck <-chan time.Time) {
	w.releasePassed(w.pane)
	var next time.Time
	for _, r := range slices.Clone(w.requests) {
		at, known := w.status.movedOn(r.At)
		switch {
		case w.pane.Dead, known && !time.Now().Before(at):
			w.settle(r, "", nil)
		case known && (next.IsZero() || at.Before(next)):
			next, recheck = at, time.After(time.Until(at))
		}
	}
	return recheck
}

// releasePassed lets go of the requests before the one that the dialog shows.
// With dialogs queued, nothing else tells of a yes.
func (w *liveWatcher) releasePassed(pane *lanes.Pane) {
	dialog := Live{}.Read(pane).Dialog
	if dialog == nil {
		return
	}
	shown := slices.IndexFunc(w.requests, func(r *request) bool { return r.shownIn(dialog) })
	for _, r := range slices.Clone(w.requests[:max(0, shown)]) {
		if holdable(r.Hook) {
			w.settle(r, "", nil)
		}
	}
}

// callEnded covers a yes that another dialog follows at once.
func (w *liveWatcher) callEnded(c call, at time.Time) {
	if i := slices.IndexFunc(w.requests, func(r *request) bool {
		return holdable(r.Hook) && r.tool == c.name && at.After(r.At) && gistOf(r.input) == c.gist
	}); i >= 0 {
		w.settle(w.requests[i], "", nil)
	}
}
