package hub

import (
	"net/http"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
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
	payload, err := readBody(w, r, agent.MaxHook())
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
	if h.tracker(slug) == nil {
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
	if err := handler.Hook(r.Context(), event, payload); err != nil {
		return wire.NotAccepting.Errorf("%v", err)
	}
	return reply(w, http.StatusAccepted, map[string]bool{"accepted": true})
}
