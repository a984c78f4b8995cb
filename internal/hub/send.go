package hub

import (
	"context"
	"errors"
	"net/http"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// send gives a message to any kind that takes text, in the best way that it has.
func (h *hub) send(w http.ResponseWriter, r *http.Request) error {
	message, err := readPrompt(w, r, wire.MaxSendBody)
	if err != nil {
		return err
	}
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	if !t.kind.Typed {
		return wire.NotSupported.Errorf("a session of kind %s takes no text", t.kind.Name)
	}
	t.letDialogGo(r.Context())
	sent := wire.Sent{Delivered: true}
	if t.watcher != nil {
		sent.Receipt = receiptOf(lanes.Prompt{Digest: text.Digest(message), At: time.Now()})
	}
	err = lanes.ErrNoConversation
	if _, native := t.watcher.(lanes.Steerer); native {
		var fresh *rc.Session
		if fresh, err = t.lookNow(r.Context()); err == nil {
			err = t.mustNotBeAsking(fresh)
		}
		if err == nil {
			_, err = t.startTurn(r.Context(), fresh, message)
		}
	}
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Uncertain {
		refusal.Code = wire.DeliveryFailed
	}
	if errors.Is(err, lanes.ErrNoConversation) {
		err = t.deliver(r.Context(), message, t.mustNotBeAsking)
	}
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, sent)
}

// letDialogGo waits out a dialog that has been answered and is still drawn.
func (t *tracker) letDialogGo(ctx context.Context) {
	gone := func(pane *lanes.Pane) bool {
		return t.view.Load().info.Activity == wire.NeedsApproval || t.kind.Agent.Read(pane).Dialog == nil
	}
	if patience := time.Until(t.view.Load().answeredAt.Add(screenLag)); patience > 0 {
		// Whatever goes wrong here goes wrong again, and is reported, at the send.
		_ = t.operate(ctx, func(terminal *rc.Terminal) error {
			_, err := terminal.Await(ctx, patience, gone)
			return err
		})
	}
}

func (t *tracker) mustNotBeAsking(fresh *rc.Session) error {
	if asks := t.view.Load().trusted().Asks; len(asks) > 0 {
		return wire.NotAccepting.Errorf("the agent is %s; answer that first", text.Preview(asks[0].Summary))
	}
	return refusalOf(fresh.Usable(), wire.NotAccepting)
}
