package hub

import (
	"net/http"
	"slices"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

var approvalID = lanes.Pattern(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`)

func (h *hub) turn(w http.ResponseWriter, r *http.Request) error {
	if _, err := readText(w, r, maxBody); err != nil {
		return err
	}
	return h.unsteerable(r)
}

func (h *hub) interrupt(w http.ResponseWriter, r *http.Request) error {
	if _, err := readBody(w, r, maxBody); err != nil {
		return err
	}
	return h.unsteerable(r)
}

func (h *hub) decide(w http.ResponseWriter, r *http.Request) error {
	var request wire.DecisionRequest
	if err := readJSON(w, r, maxBody, &request); err != nil {
		return err
	}
	if !slices.Contains(wire.Decisions(), request.Decision) {
		return wire.InvalidDecision.Errorf("decision must be one of %v", wire.Decisions())
	}
	if !approvalID().MatchString(r.PathValue("id")) {
		return wire.InvalidApprovalID.Errorf("an approval's id matches %s", approvalID())
	}
	return h.unsteerable(r)
}

func (h *hub) unsteerable(r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	return wire.NotSupported.Errorf("a session of kind %s is steered and answered in its terminal", t.kind.Name)
}
