package claude

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	// busyPatience is how long a turn that has begun may take to show, and
	// stopPatience how long it may take to stop.
	busyPatience, stopPatience = time.Second, 3 * time.Second
	// restorePatience is how long after that its prompt may return to the composer.
	restorePatience = 200 * time.Millisecond
)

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
	return r.Busy || r.Dialog.Asks()
}

func hasDraft(pane *lanes.Pane) bool {
	composer := Live{}.Read(pane).Composer
	return composer != nil && composer.Draft != ""
}
