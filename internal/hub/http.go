package hub

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"time"

	"shed-ext-rc/internal/version"
	"shed-ext-rc/internal/wire"
)

const (
	maxBody      = 16 << 10
	bodyPatience = 10 * time.Second

	watchEvents = "events"
	watchPoll   = "poll"
)

// handler writes a reply, or returns the refusal to write instead.
type handler func(http.ResponseWriter, *http.Request) error

func (handle handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		refusal, ok := errors.AsType[*wire.Error](err)
		if !ok {
			refusal = &wire.Error{Code: wire.DeliveryFailed, Message: err.Error()}
		}
		_ = reply(w, refusal.Code.Status(), refusal)
	}
}

func (h *hub) handlers() map[string]handler {
	return map[string]handler{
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
	return handler(func(w http.ResponseWriter, r *http.Request) error {
		if err := checkAccess(r); err != nil {
			return err
		}
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(time.Minute))
		mux.ServeHTTP(w, r)
		return nil
	})
}

func reply(w http.ResponseWriter, status int, body any) error {
	return replyEncoded(w, status, encode(body))
}

// replyEncoded returns nil, so that a handler can end with it.
func replyEncoded(w http.ResponseWriter, status int, body []byte) error {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)+1))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // a client that has left needs no telling
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyPatience))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, wire.TooLarge.Errorf("the body is over this route's limit of %d bytes", limit)
	}
	if err != nil {
		return nil, wire.InvalidJSON.Errorf("cannot read the body: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // else it would cancel a long request
	return body, nil
}

func readJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	body, err := readBody(w, r, limit)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return wire.InvalidJSON.Errorf("the body is not the JSON object that this route takes: %v", err)
	}
	return nil
}

func openAPI(w http.ResponseWriter, _ *http.Request) error {
	return replyEncoded(w, http.StatusOK, []byte(wire.OpenAPI))
}

func (h *hub) health(w http.ResponseWriter, _ *http.Request) error {
	health := wire.Health{App: wire.HubApp, Version: version.Version, PID: os.Getpid(), BuiltAt: version.BuiltAt(), Watch: watchEvents}
	if h.monitor.Polls() {
		health.Watch = watchPoll
	}
	return reply(w, http.StatusOK, health)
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
	return replyEncoded(w, http.StatusOK, append(body, "]}"...))
}

func (h *hub) session(w http.ResponseWriter, r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	return replyEncoded(w, http.StatusOK, slices.Clip(t.view.Load().encoded))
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
	return replyEncoded(w, http.StatusOK, t.feed.page(since, limit))
}

func (h *hub) diagnosis(w http.ResponseWriter, r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	v := t.view.Load()
	return reply(w, http.StatusOK, wire.Diagnosis{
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
	return reply(w, http.StatusOK, map[string]bool{"refreshed": true})
}

func (h *hub) shutdown(w http.ResponseWriter, r *http.Request) error {
	if pid := r.URL.Query().Get("pid"); pid != "" && pid != strconv.Itoa(os.Getpid()) {
		return wire.NotAccepting.Errorf("that hub has already been replaced")
	}
	h.stop()
	return reply(w, http.StatusAccepted, map[string]bool{"stopping": true})
}
