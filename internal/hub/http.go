package hub

import (
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"shed-ext-rc/internal/version"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	watchEvents = "events"
	watchPoll   = "poll"
)

func (h *hub) handlers() map[string]web.Handler {
	return map[string]web.Handler{
		"GET /v1/openapi.json":                      openAPI,
		"GET /v1/health":                            h.health,
		"GET /v1/sessions":                          h.sessions,
		"GET /v1/sessions/{slug}":                   h.session,
		"GET /v1/events":                            h.streamEvents,
		"GET /v1/sessions/{slug}/messages":          h.messages,
		"POST /v1/sessions/{slug}/input":            h.input,
		"POST /v1/sessions/{slug}/turn":             h.turn,
		"POST /v1/sessions/{slug}/interrupt":        h.interrupt,
		"POST /v1/sessions/{slug}/approvals/{id}":   h.decide,
		"POST /v1/ingest/{program}":                 h.ingest,
		"POST /v1/sessions/{slug}/send":             h.send,
		"GET /v1/sessions/{slug}/replies/{receipt}": h.replyTo,
		"POST /v1/sessions/{slug}/questions/{id}":   h.answer,
		"GET /v1/sessions/{slug}/screen":            h.screen,
		"POST /v1/sessions/{slug}/keys":             h.keys,
		"GET /v1/sessions/{slug}/diagnosis":         h.diagnosis,
		"POST /v1/refresh":                          h.refreshNow,
		"POST /v1/shutdown":                         h.shutdown,
	}
}

func (h *hub) routes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range h.handlers() {
		mux.Handle(pattern, handle)
	}
	return web.Handler(func(w http.ResponseWriter, r *http.Request) error {
		if err := checkAccess(r); err != nil {
			return err
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute))
		mux.ServeHTTP(w, r)
		return nil
	})
}

func (h *hub) streamEvents(w http.ResponseWriter, r *http.Request) error {
	defer h.subscribers.Add(-1)
	if most := maxConnections() / 2; h.subscribers.Add(1) > int64(most) {
		w.Header().Set("Connection", "close")
		return wire.NotAccepting.Errorf("the hub has descriptors for only %d subscribers; start it under a higher `ulimit -n`", most)
	}
	queue, cancel := h.events.Subscribe()
	defer cancel()
	h.settings.Pace.Stream(r.Context(), w, queue)
	return nil
}

func openAPI(w http.ResponseWriter, _ *http.Request) error {
	return web.ReplyEncoded(w, http.StatusOK, []byte(wire.OpenAPI))
}

func (h *hub) health(w http.ResponseWriter, _ *http.Request) error {
	health := wire.Health{App: wire.HubApp, Version: version.Version, PID: os.Getpid(), BuiltAt: version.BuiltAt, StartedAt: wire.Stamp(h.startedAt), Watch: watchEvents}
	if h.monitor.Polls() {
		health.Watch = watchPoll
	}
	return web.Reply(w, http.StatusOK, health)
}

func (h *hub) sessions(w http.ResponseWriter, r *http.Request) error {
	if err := h.ready(r.Context()); err != nil {
		return err
	}
	trackers := h.all()
	body := append(make([]byte, 0, 512*(1+len(trackers))), `{"sessions":[`...)
	for i, t := range trackers {
		if i > 0 {
			body = append(body, ',')
		}
		body = append(body, t.view.Load().encoded...)
	}
	return web.ReplyEncoded(w, http.StatusOK, append(body, "]}"...))
}

func (h *hub) session(w http.ResponseWriter, r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	return web.ReplyEncoded(w, http.StatusOK, slices.Clip(t.view.Load().encoded))
}

func (h *hub) messages(w http.ResponseWriter, r *http.Request) error {
	since, err := count(r, "since", wire.InvalidSince)
	if err != nil {
		return err
	}
	limit, err := count(r, "limit", wire.InvalidLimit)
	if err != nil {
		return err
	}
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	return web.ReplyEncoded(w, http.StatusOK, t.feed.page(since, limit))
}

func (h *hub) diagnosis(w http.ResponseWriter, r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	v := t.view.Load()
	return web.Reply(w, http.StatusOK, wire.Diagnosis{
		State: v.state, StateBy: v.session.StateBy(), Activity: v.info.Activity, ActivityBy: v.activityBy,
		Source: v.verdict.Source, Link: string(v.verdict.Link),
	})
}

// count reads a query parameter that is 0 when absent.
func count(r *http.Request, name string, invalid wire.Code) (uint64, error) {
	value := r.URL.Query().Get(name)
	n, err := strconv.ParseUint(value, 10, 64)
	if err != nil && value != "" {
		return 0, invalid.Errorf("%s must be a whole number, zero or more", name)
	}
	return n, nil
}

func (h *hub) refreshNow(w http.ResponseWriter, r *http.Request) error {
	if err := h.refresh(r.Context()); err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, map[string]bool{"refreshed": true})
}

func (h *hub) shutdown(w http.ResponseWriter, r *http.Request) error {
	if pid := r.URL.Query().Get("pid"); pid != "" && pid != strconv.Itoa(os.Getpid()) {
		return wire.NotAccepting.Errorf("that hub has already been replaced")
	}
	h.stop()
	return web.Reply(w, http.StatusAccepted, map[string]bool{"stopping": true})
}
