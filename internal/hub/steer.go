package hub

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// agentPatience is how long an agent has to take a request.
const agentPatience = 5 * time.Second

var approvalID = lanes.Pattern(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

func (h *hub) turn(w http.ResponseWriter, r *http.Request) error {
	message, err := readText(w, r, maxBody)
	if err != nil {
		return err
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	fresh, err := t.lookNow(r.Context())
	if err != nil {
		return err
	}
	id, err := t.startTurn(r.Context(), fresh, message)
	if err != nil {
		return err
	}
	return reply(w, http.StatusAccepted, map[string]string{"turn_id": id})
}

func (t *tracker) startTurn(ctx context.Context, fresh *rc.Session, message string) (id string, err error) {
	err = t.steer(ctx, fresh.Info.State, func(ctx context.Context, agent lanes.Steerer) (err error) {
		id, err = agent.Turn(ctx, fresh.Pane, message)
		return err
	})
	return id, err
}

func (h *hub) interrupt(w http.ResponseWriter, r *http.Request) error {
	if _, err := readBody(w, r, maxBody); err != nil {
		return err
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	err = t.steer(r.Context(), t.view.Load().state, func(ctx context.Context, agent lanes.Steerer) error { return agent.Interrupt(ctx) })
	if err != nil {
		return err
	}
	return reply(w, http.StatusAccepted, map[string]bool{"interrupting": true})
}

func (h *hub) decide(w http.ResponseWriter, r *http.Request) error {
	var request wire.DecisionRequest
	if err := readJSON(w, r, maxBody, &request); err != nil {
		return err
	}
	id, decision := r.PathValue("id"), request.Decision
	if !slices.Contains(wire.Decisions(), decision) {
		return wire.InvalidDecision.Errorf("decision must be one of %v", wire.Decisions())
	}
	if !approvalID().MatchString(id) {
		return wire.InvalidApprovalID.Errorf("an approval's id matches %s", approvalID())
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	// The view is read first, because the ledger hides what it holds from later ones.
	v := t.view.Load()
	err = t.ledger.decide(id, decision, func() error {
		open := slices.ContainsFunc(v.verdict.Asks, func(ask lanes.Ask) bool { return ask.ID == id && ask.Tool != nil })
		if !open && !v.state.Blocking() {
			return wire.UnknownApproval.Errorf("session %s has no approval %s", t.slug, id)
		}
		return t.steer(r.Context(), v.state, func(ctx context.Context, agent lanes.Steerer) error { return agent.Decide(ctx, id, decision) })
	})
	if err != nil {
		return err
	}
	t.renderNow()
	return reply(w, http.StatusOK, map[string]any{"resolved": true, "decision": decision})
}

func (h *hub) steerable(r *http.Request) (*tracker, error) {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return nil, err
	}
	if _, ok := t.watcher.(lanes.Steerer); !ok {
		return nil, wire.NotSupported.Errorf("a session of kind %s is steered and answered in its terminal", t.kind.Name)
	}
	return t, nil
}

// steer puts a request to the agent, and sees it through even if the client
// leaves. A lane's own refusal is passed on. Any other error may name the agent's
// port or conversation, so it goes to the log alone.
func (t *tracker) steer(ctx context.Context, state wire.State, request func(context.Context, lanes.Steerer) error) error {
	if state.Blocking() {
		return wire.NotAccepting.Errorf("the session's state is %s", state)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), agentPatience)
	defer cancel()
	err := request(ctx, t.watcher.(lanes.Steerer))
	if _, refusal := errors.AsType[*wire.Error](err); err == nil || refusal {
		return err
	}
	t.host.Logf("%v", err)
	return wire.NotAccepting.Errorf("the agent did not take the request; the hub's log says why")
}

// lookNow reads the tracked session afresh.
func (t *tracker) lookNow(ctx context.Context) (*rc.Session, error) {
	fresh, err := t.hub.machine.Look(ctx, t.slug)
	if err != nil {
		return nil, refusalOf(err, wire.CaptureFailed)
	}
	return fresh, t.mustBeSame(fresh)
}

// renderNow returns once the view reflects the ledger.
func (t *tracker) renderNow() {
	rendered := make(chan struct{})
	select {
	case t.decided <- rendered:
		<-rendered
	case <-t.ended:
	}
}
