package hub

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// agentPatience is how long an agent has to take a request.
const agentPatience = 5 * time.Second

func (h *hub) turn(w http.ResponseWriter, r *http.Request) error {
	message, err := readText(w, r, wire.MaxBody)
	if err != nil {
		return err
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	t.letDialogGo(r.Context())
	fresh, err := t.lookNow(r.Context())
	if err != nil {
		return err
	}
	id, err := t.startTurn(r.Context(), fresh, message)
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusAccepted, map[string]string{"turn_id": id})
}

func (t *tracker) startTurn(ctx context.Context, fresh *rc.Session, message string) (id string, err error) {
	began := time.Now().Truncate(time.Millisecond)
	err = t.steer(ctx, fresh.Info.State, func(ctx context.Context, agent lanes.Steerer) (err error) {
		id, err = agent.Turn(ctx, fresh.Pane, message)
		return err
	})
	if err == nil {
		t.change(func(s *signals) { s.steeredAt = began })
	}
	return id, err
}

func (h *hub) interrupt(w http.ResponseWriter, r *http.Request) error {
	if _, err := web.ReadBody(w, r, wire.MaxBody); err != nil {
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
	return web.Reply(w, http.StatusAccepted, map[string]bool{"interrupting": true})
}

func (h *hub) decide(w http.ResponseWriter, r *http.Request) error {
	var request wire.DecisionRequest
	if err := web.ReadJSON(w, r, wire.MaxBody, &request); err != nil {
		return err
	}
	id, decision := r.PathValue("id"), request.Decision
	if !slices.Contains(wire.Decisions(), decision) {
		return wire.InvalidDecision.Errorf("decision must be one of %v", wire.Decisions())
	}
	if !wire.AskID().MatchString(id) {
		return wire.InvalidApprovalID.Errorf("an approval's id matches %s", wire.AskID())
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	err = t.settle(r.Context(), id, decision, wire.UnknownApproval, func(ask lanes.Ask) (steering, error) {
		if ask.Tool == nil {
			return nil, wire.UnknownApproval.Errorf("%s is not an approval, so no decision answers it", id)
		}
		return func(ctx context.Context, agent lanes.Steerer) error { return agent.Decide(ctx, id, decision) }, nil
	})
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, map[string]any{"resolved": true, "decision": decision})
}

func (h *hub) answer(w http.ResponseWriter, r *http.Request) error {
	var request wire.AnswersRequest
	if err := web.ReadJSON(w, r, wire.MaxBody, &request); err != nil {
		return err
	}
	id, answers := r.PathValue("id"), request.Answers
	if len(answers) == 0 || slices.ContainsFunc(answers, func(a []string) bool { return len(a) == 0 || slices.ContainsFunc(a, text.Blank) }) {
		return wire.InvalidAnswers.Errorf(`answers must hold a list of texts for each question, as in [["Blue"]]`)
	}
	t, err := h.steerable(r)
	if err != nil {
		return err
	}
	agent, ok := t.watcher.(lanes.Answerer)
	if !ok {
		return wire.NotSupported.Errorf("the questions of kind %s are answered in its terminal, or with keys", t.kind.Name)
	}
	// To the ledger, the answers are one more kind of decision.
	err = t.settle(r.Context(), id, wire.Decision(web.Encode(answers)), wire.UnknownQuestion, func(ask lanes.Ask) (steering, error) {
		return func(ctx context.Context, _ lanes.Steerer) error { return agent.Answer(ctx, id, answers) }, checkAnswers(ask, answers)
	})
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, map[string]bool{"resolved": true})
}

func checkAnswers(ask lanes.Ask, answers [][]string) error {
	if ask.Questions == nil {
		return wire.UnknownQuestion.Errorf("%s is not a question that can be answered here", ask.ID)
	}
	if len(answers) != len(ask.Questions) {
		return wire.InvalidAnswers.Errorf("there are %d questions, and answers has %d lists", len(ask.Questions), len(answers))
	}
	for i, question := range ask.Questions {
		if len(answers[i]) > 1 && !question.Multiple {
			return wire.InvalidAnswers.Errorf("question %d takes one answer", i+1)
		}
	}
	return nil
}

// steering is a request to an agent.
type steering func(context.Context, lanes.Steerer) error

// settle puts the answer to an ask to the agent, once. prepare returns the
// request that does so, or says why the answer does not fit.
func (t *tracker) settle(ctx context.Context, id string, decision wire.Decision, unknown wire.Code, prepare func(lanes.Ask) (steering, error)) error {
	// The view is read first, because the ledger hides what it holds from later ones.
	v := t.view.Load()
	err := t.ledger.decide(id, decision, func() error {
		i := slices.IndexFunc(v.verdict.Asks, func(ask lanes.Ask) bool { return ask.ID == id })
		if i < 0 {
			return cmp.Or(mustBeUsable(v.state), unknown.Errorf("session %s is not asking %q", t.slug, id))
		}
		request, err := prepare(v.verdict.Asks[i])
		if err != nil {
			return err
		}
		return t.steer(ctx, v.state, request)
	})
	if err == nil {
		t.change(func(*signals) {})
	}
	return err
}

func mustBeUsable(state wire.State) error {
	if state.Blocking() {
		return wire.NotAccepting.Errorf("the session's state is %s", state)
	}
	return nil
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
func (t *tracker) steer(ctx context.Context, state wire.State, request steering) error {
	if err := mustBeUsable(state); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), agentPatience)
	defer cancel()
	err := request(ctx, t.watcher.(lanes.Steerer))
	if _, refusal := errors.AsType[*wire.Error](err); err == nil || refusal {
		return err
	}
	t.host.Logf("%v", err)
	if failure, ok := errors.AsType[net.Error](err); ctx.Err() != nil || ok && failure.Timeout() {
		return &wire.Error{Code: wire.NotAccepting, Uncertain: true, Message: "the agent has not answered in time, and may yet act on the request; look before repeating it"}
	}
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
