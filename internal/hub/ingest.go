package hub

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strconv"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

var hookEvent = lanes.Pattern(`^[A-Za-z][A-Za-z0-9_]{0,63}$`)

// ingest takes a hook's payload to the watcher of the session that it ran in.
func (h *hub) ingest(w http.ResponseWriter, r *http.Request) error {
	program := r.PathValue("program")
	agent, known := rc.HookedAgent(program)
	if !known {
		http.NotFound(w, r)
		return nil
	}
	payload, err := web.ReadBody(w, r, agent.MaxHook())
	if err != nil {
		return err
	}
	slug, event := r.URL.Query().Get("slug"), r.URL.Query().Get("event")
	if !rc.ValidSlug().MatchString(slug) {
		return wire.InvalidSlug.Errorf("slug must match %s", rc.ValidSlug())
	}
	if !hookEvent().MatchString(event) {
		return wire.InvalidEvent.Errorf("event must match %s", hookEvent())
	}
	// An agent's first hook can outrun the news of its session.
	if t := h.tracker(slug); t == nil || !t.ranHook(r) {
		_ = h.monitor.Sync(r.Context())
	}
	t, err := h.lookup(r.Context(), slug)
	if err != nil {
		return err
	}
	handler, ok := t.watcher.(lanes.HookHandler)
	if !ok || t.kind.Agent.Program().Name != program {
		return wire.NotSupported.Errorf("a session of kind %s takes no %s hooks", t.kind.Name, program)
	}
	if !t.ranHook(r) {
		return wire.UnknownSlug.Errorf("the hook ran in another pane than the agent's, or in an earlier session")
	}
	hook := lanes.Hook{Event: event, Payload: payload, ID: r.URL.Query().Get("id"), At: time.Now()}
	if !wire.AskID().MatchString(hook.ID) {
		hook.ID = rand.Text()
	}
	if at, err := strconv.ParseInt(r.URL.Query().Get("at"), 10, 64); err == nil {
		hook.At = time.UnixMilli(at)
	}
	// A hook may wait for a person.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Time{})
	verdict, err := handler.Hook(r.Context(), hook)
	if err != nil {
		return wire.NotAccepting.Errorf("%v", err)
	}
	return web.Reply(w, http.StatusAccepted, wire.Ingested{Accepted: true, Reply: verdict})
}

// ranHook believes a hook that does not say where it ran.
func (t *tracker) ranHook(r *http.Request) bool {
	s, query := t.view.Load().session, r.URL.Query()
	return cmp.Or(query.Get("session"), s.Info.ID) == s.Info.ID && cmp.Or(query.Get("pane"), s.Source.ID) == s.Source.ID
}
