package claude

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	// busyPatience is how long a turn that has begun may take to show, and
	// stopPatience how long it may take to stop.
	busyPatience, stopPatience = time.Second, 3 * time.Second
	// restorePatience is how long after that its prompt may return to the composer.
	restorePatience = 200 * time.Millisecond
	hookLag         = 500 * time.Millisecond
)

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
		w.fold.Ask(r.ask())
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

// respond has an open request's hook print a verdict.
func (w *liveWatcher) respond(ctx context.Context, id string, decision wire.Decision, judge func(*request) (verdict, error)) error {
	var queued bool
	if _ = w.inbox.Do(ctx, func() error { queued = len(w.requests) > 1; return nil }); queued {
		err := w.host.Operate(ctx, func(terminal lanes.Terminal) error {
			return w.inbox.Do(ctx, func() error { w.releasePassed(terminal.Pane()); return nil })
		})
		if err != nil {
			return err
		}
	}
	return w.inbox.Do(ctx, func() error {
		w.update()
		i := slices.IndexFunc(w.requests, func(r *request) bool { return r.ID == id })
		if i < 0 {
			return lanes.ErrAnswered
		}
		r := w.requests[i]
		// Claude would ignore us, and the client would be told that its answer stood.
		if w.status.passed(r.At) {
			return lanes.ErrAnswered
		}
		v, err := judge(r)
		if err != nil {
			return err
		}
		reply, err := v.encode()
		if err == nil {
			w.settle(r, decision, reply)
			w.answeredAt = time.Now()
		}
		return err
	})
}

// Decide implements lanes.Steerer.
func (w *liveWatcher) Decide(ctx context.Context, id string, decision wire.Decision) error {
	return w.respond(ctx, id, decision, func(r *request) (verdict, error) { return r.decided(decision), nil })
}

// Answer implements lanes.Answerer.
func (w *liveWatcher) Answer(ctx context.Context, id string, answers [][]string) error {
	return w.respond(ctx, id, "", func(r *request) (verdict, error) { return r.answered(answers) })
}

// Turn implements lanes.Steerer. The terminal is claude's only way in.
func (w *liveWatcher) Turn(ctx context.Context, _ *lanes.Pane, message string) (string, error) {
	return "cl-" + uuid.NewString(), w.host.Type(ctx, message)
}

// Interrupt implements lanes.Steerer. Escape is pressed only during a turn, as
// two at the prompt open a menu.
func (w *liveWatcher) Interrupt(ctx context.Context) error {
	return w.host.Operate(ctx, func(terminal lanes.Terminal) error {
		var busy bool
		if err := w.inbox.Do(ctx, func() error { w.update(); busy = w.inTurn(); return nil }); err != nil {
			return err
		}
		if busy && !inTurn(terminal.Pane()) {
			if _, err := terminal.Await(ctx, busyPatience, inTurn); err != nil {
				return err
			}
		}
		// A draft hides the footer's sign of a turn.
		hadDraft := hasDraft(terminal.Pane())
		if !inTurn(terminal.Pane()) && (!busy || !hadDraft) {
			return nil
		}
		hadComposer := Live{}.Read(terminal.Pane()).Composer != nil
		if err := terminal.Press(ctx, "Escape"); err != nil {
			return err
		}
		stopped, err := terminal.Await(ctx, stopPatience, func(pane *lanes.Pane) bool { return !inTurn(pane) })
		if err != nil || !stopped || hadDraft || !hadComposer {
			return err
		}
		// A turn with no output yet hands its prompt back, where the next would join it.
		if restored, err := terminal.Await(ctx, restorePatience, hasDraft); !restored {
			return err
		}
		_ = w.inbox.Do(ctx, func() error { // no record will tell of it
			w.update()
			w.fold.AtLeast(time.Now())
			w.fold.abandon()
			return nil
		})
		if err := terminal.Press(ctx, "C-c"); err != nil {
			return err
		}
		_, err = terminal.Await(ctx, busyPatience, func(pane *lanes.Pane) bool { return !hasDraft(pane) })
		return err
	})
}

func inTurn(pane *lanes.Pane) bool {
	r := Live{}.Read(pane)
	return r.Busy || r.Dialog != nil && (r.Dialog.Kind == lanes.Approval || r.Dialog.Kind == lanes.Question)
}

func hasDraft(pane *lanes.Pane) bool {
	composer := Live{}.Read(pane).Composer
	return composer != nil && composer.Draft != ""
}
