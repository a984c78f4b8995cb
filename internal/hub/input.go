package hub

import (
	"context"
	"errors"
	"net/http"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

func readText(w http.ResponseWriter, r *http.Request, limit int64) (string, error) {
	var request wire.TextRequest
	if err := web.ReadJSON(w, r, limit, &request); err != nil {
		return "", err
	}
	if text.Blank(request.Text) {
		return "", wire.EmptyText.Errorf("text is empty")
	}
	return text.Newlines(request.Text), nil
}

// readPrompt is readText for text that may be typed into a terminal.
func readPrompt(w http.ResponseWriter, r *http.Request, limit int64) (string, error) {
	prompt, err := readText(w, r, limit)
	if err != nil {
		return "", err
	}
	return checkPrompt(prompt)
}

func checkPrompt(prompt string) (string, error) {
	if len(prompt) > text.MaxPrompt {
		return "", wire.TooLarge.Errorf("cannot send the prompt: %v", text.ErrTooLong)
	}
	prompt, err := rc.CheckPrompt(prompt)
	if err != nil {
		return "", wire.UnsafeText.Errorf("%v", err)
	}
	return prompt, nil
}

// input types into a session that is waiting for a person.
func (h *hub) input(w http.ResponseWriter, r *http.Request) error {
	prompt, err := readPrompt(w, r, wire.MaxBody)
	if err != nil {
		return err
	}
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	if t.kind.Input != wire.InputGated {
		return wire.NotAccepting.Errorf("a session of kind %s has no feed input", t.kind.Name)
	}
	if err := t.deliver(r.Context(), prompt, t.mustBeWaiting); err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, map[string]bool{"delivered": true})
}

// mustBeWaiting runs the merge that gave the activity on show, on a fresh look,
// so that it can never be the more permissive of the two.
func (t *tracker) mustBeWaiting(fresh *rc.Session) error {
	signals := t.view.Load().signals
	signals.look, _ = signals.then(fresh)
	if activity, _ := signals.activity(time.Now(), t.hub.settings.Quiet); activity != wire.NeedsInput {
		return wire.NotAccepting.Errorf("the session's activity is %q, not %q", activity, wire.NeedsInput)
	}
	return nil
}

func (t *tracker) mustBeSame(fresh *rc.Session) error {
	if !fresh.Info.Same(&t.view.Load().info) {
		return wire.NotAccepting.Errorf("the session has been replaced by another with the same slug")
	}
	return nil
}

// deliver types into the tracked session, and no later one under its slug.
func (t *tracker) deliver(ctx context.Context, prompt string, gate func(*rc.Session) error) error {
	failure := wire.CaptureFailed
	var began time.Time
	// A client that hangs up must not leave half a prompt in the composer.
	err := t.hub.machine.Deliver(context.WithoutCancel(ctx), rc.Delivery{Slug: t.slug, Text: prompt, Gate: func(fresh *rc.Session) error {
		if ctx.Err() != nil {
			return wire.NotAccepting.Errorf("the request was abandoned")
		}
		failure, began = wire.DeliveryFailed, time.Now().Truncate(time.Millisecond)
		if err := t.mustBeSame(fresh); err != nil || gate == nil {
			return err
		}
		return gate(fresh)
	}})
	if err == nil {
		t.change(func(s *signals) { s.steeredAt = began })
	}
	return refusalOf(err, failure)
}

// refusalOf gives an error of the one-shot layer its code.
func refusalOf(err error, otherwise wire.Code) error {
	_, refusal := errors.AsType[*wire.Error](err)
	switch {
	case err == nil, refusal:
		return err
	case errors.Is(err, rc.ErrNotFound):
		return wire.UnknownSlug.Errorf("%v", err)
	case errors.Is(err, rc.ErrRefused), errors.Is(err, rc.ErrInvalid), errors.Is(err, tmux.ErrPaneChanged):
		return wire.NotAccepting.Errorf("%v", err)
	default:
		return otherwise.Errorf("%v", err)
	}
}
