package codex

import (
	"context"
	"slices"
	"strings"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// decisions are the server's words. None of them writes a lasting rule.
var decisions = map[wire.Decision]string{wire.Allow: "accept", wire.AllowAlways: "acceptForSession", wire.Deny: "decline"}

// inThread calls use with the thread that the pane shows, on a connection of its
// own, so that it need not wait for the watcher to have seen the pane.
func (w *liveWatcher) inThread(ctx context.Context, pane *lanes.Pane, use func(conn *connection, thread string) error) error {
	prefix := threadPrefix(pane.Title)
	if prefix == "" {
		return lanes.ErrNoConversation
	}
	conn, err := connect(ctx, w.socket)
	if err != nil {
		return err
	}
	defer conn.close()
	loaded, err := conn.call(ctx, "thread/loaded/list", object{})
	if err != nil {
		return err
	}
	for _, thread := range loaded.Get("data").Array() {
		if strings.HasPrefix(thread.Str, prefix) {
			return use(conn, thread.Str)
		}
	}
	return lanes.ErrNoConversation
}

// Turn implements lanes.Steerer. Mid-turn it steers, and a person's draft is left alone.
func (w *liveWatcher) Turn(ctx context.Context, pane *lanes.Pane, message string) (id string, err error) {
	// The composer can be up a moment before the title names the thread.
	if named := func(p *lanes.Pane) bool { pane = p; return threadPrefix(p.Title) != "" }; !named(pane) {
		_ = w.host.Operate(ctx, func(terminal lanes.Terminal) error {
			_, err := terminal.Await(ctx, connectPatience, named)
			return err
		})
	}
	sent := steered{message, time.Now()}
	if err := w.inbox.Do(ctx, func() error { w.fold.unread = append(w.fold.unread, sent); return nil }); err != nil {
		return "", err
	}
	err = w.inThread(ctx, pane, func(conn *connection, thread string) error {
		started, err := conn.call(ctx, "turn/start", object{"threadId": thread, "input": []object{{"type": "text", "text": message}}})
		id = started.Get("turn.id").Str
		return err
	})
	if err == nil {
		w.lastTurn.Store(&id)
		return id, nil
	}
	_ = w.inbox.Do(context.WithoutCancel(ctx), func() error { w.fold.read(message); return nil })
	return "", err
}

// Interrupt implements lanes.Steerer. With no turn running there is nothing to do.
func (w *liveWatcher) Interrupt(ctx context.Context) error {
	return w.host.Operate(ctx, func(terminal lanes.Terminal) error {
		return w.inThread(ctx, terminal.Pane(), func(conn *connection, thread string) error {
			turns, err := conn.call(ctx, "thread/turns/list", object{"threadId": thread, "limit": 1})
			if err != nil && !isInvalid(err) {
				return err
			}
			// The list can trail a turn that we have only just started.
			turn := w.lastTurn.Swap(nil)
			if turns.Get("data.0.status").Str == "inProgress" {
				turn = new(turns.Get("data.0.id").Str)
			}
			if turn == nil || *turn == turns.Get(`data.#(status!="inProgress").id`).Str {
				return nil
			}
			if _, err = conn.call(ctx, "turn/interrupt", object{"threadId": thread, "turnId": *turn}); isInvalid(err) {
				return nil
			}
			return err
		})
	})
}

// Decide implements lanes.Steerer.
func (w *liveWatcher) Decide(ctx context.Context, id string, decision wire.Decision) error {
	return w.respond(ctx, id, decision, func(*request) object { return object{"decision": decisions[decision]} })
}

// Answer implements lanes.Answerer.
func (w *liveWatcher) Answer(ctx context.Context, id string, answers [][]string) error {
	return w.respond(ctx, id, "", func(r *request) object {
		byID := object{}
		for i, question := range r.params.Get("questions").Array() {
			byID[question.Get("id").Str] = object{"answers": answers[i]}
		}
		return object{"answers": byID}
	})
}

// respond answers an open request, and waits for the server to close it.
func (w *liveWatcher) respond(ctx context.Context, id string, decision wire.Decision, result func(*request) object) error {
	var r *request
	err := w.inbox.Do(ctx, func() error {
		i := slices.IndexFunc(w.requests, func(r *request) bool { return r.id == id })
		if i < 0 {
			return lanes.ErrAnswered
		}
		r = w.requests[i]
		if err := w.conn.respond(ctx, r.rpcID, result(r)); err != nil {
			return err
		}
		if r.decision = decision; !strings.HasPrefix(r.thread, w.thread) {
			w.stale = true
		}
		return nil
	})
	if err != nil {
		return err
	}
	select {
	case <-r.resolved:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// dismissStale closes the dialogs of requests that are no longer open. Escape
// cannot approve a new one in their place, but it closes all that are queued, so
// it waits until none is open.
func (w *liveWatcher) dismissStale(ctx context.Context) {
	if !w.stale || len(w.requests) > 0 || !asksForSubAgent(w.pane) {
		return
	}
	_ = w.host.Operate(ctx, func(terminal lanes.Terminal) error { // failing that, a person can
		if w.pane = terminal.Pane(); !asksForSubAgent(w.pane) || len(w.messages) > 0 {
			return nil
		}
		w.stale = false
		return terminal.Press(ctx, "Escape")
	})
}
