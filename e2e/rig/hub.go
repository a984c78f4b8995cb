package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

var hubClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

var hubAPI = sync.OnceValues(func() (*API, error) { return LoadAPI(wire.OpenAPI) })

// A Response is what the hub answered.
type Response struct {
	Status int
	// Code is that of a refusal.
	Code wire.Code
	Body string
}

// Get is Request for a GET.
func (w *World) Get(path string) Response {
	w.tb.Helper()
	return w.Request(http.MethodGet, path, "")
}

// Post is Request for a POST of a value, as JSON.
func (w *World) Post(path string, value any) Response {
	w.tb.Helper()
	body, err := json.Marshal(value)
	check(w.tb, err)
	return w.Request(http.MethodPost, path, string(body))
}

// Request calls the hub. headers are names and values in turn. The reply must fit
// the OpenAPI document.
func (w *World) Request(method, path, body string, headers ...string) Response {
	w.tb.Helper()
	request, err := http.NewRequestWithContext(w.tb.Context(), method, "http://"+w.HubAddr+path, strings.NewReader(body))
	check(w.tb, err)
	for pair := range slices.Chunk(headers, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := hubClient.Do(request)
	check(w.tb, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	check(w.tb, err)
	api, err := hubAPI()
	check(w.tb, err)
	check(w.tb, api.Check(response, string(reply)))
	var refusal wire.Error
	_ = json.Unmarshal(reply, &refusal) // most replies are none
	return Response{Status: response.StatusCode, Code: refusal.Code, Body: string(reply)}
}

// Decode returns the value that a JSON text holds.
func Decode[T any](w *World, text string) (value T) {
	w.tb.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		w.tb.Fatalf("%v in %.500q", err, text)
	}
	return value
}

// Fetch returns the reply to a GET that must succeed.
func Fetch[T any](w *World, path string) T {
	w.tb.Helper()
	response := w.Get(path)
	if response.Status != http.StatusOK {
		w.tb.Fatalf("GET %s: %d %s", path, response.Status, response.Body)
	}
	return Decode[T](w, response.Body)
}

// Must runs a command of the product that must succeed, and returns its stdout.
func (w *World) Must(args ...string) string {
	w.tb.Helper()
	return w.mustRun("", Binary(w.tb), args...)
}

// Create starts a session, which must come to be ready.
func (w *World) Create(kind, slug string, flags ...string) wire.Session {
	w.tb.Helper()
	session := Decode[wire.Session](w, w.Must(append([]string{"create", "--kind", kind, "--slug", slug, "--wait"}, flags...)...))
	// A busy machine can outlast create's own patience.
	Eventually(w.tb, "session "+slug+" to be ready", func() error {
		if session.State != wire.Ready {
			session = Decode[wire.Session](w, w.Must("probe", slug))
		}
		if session.State != wire.Ready {
			return errors.New("it is " + string(session.State))
		}
		return nil
	})
	return session
}

// Session returns a session as the hub has it.
func (w *World) Session(slug string) wire.Session {
	w.tb.Helper()
	return Fetch[wire.Session](w, "/v1/sessions/"+slug)
}

// AwaitSession waits until the hub's view of a session passes a test.
func (w *World) AwaitSession(slug, what string, test func(wire.Session) bool) (session wire.Session) {
	w.tb.Helper()
	Eventually(w.tb, "session "+slug+" "+what, func() error {
		if session = w.Session(slug); !test(session) {
			return fmt.Errorf("it is %+v", session)
		}
		return nil
	})
	return session
}

// AwaitActivity waits until the hub gives a session the activity.
func (w *World) AwaitActivity(slug string, activity wire.Activity) wire.Session {
	w.tb.Helper()
	return w.AwaitSession(slug, "to be "+string(activity), func(s wire.Session) bool { return s.Activity == activity })
}

// Feed returns a session's first rows, each as "role/type: text", or with a
// tool's detail in place of the text.
func (w *World) Feed(slug string) (rows []string) {
	w.tb.Helper()
	for _, m := range Fetch[wire.Page](w, "/v1/sessions/"+slug+"/messages?limit=200").Messages {
		text := m.Text
		if m.Approval != nil {
			text = strings.TrimSpace(m.Approval.Status + " " + string(m.Approval.Decision))
		} else if m.Tool != nil {
			text = m.Tool.Detail
		}
		rows = append(rows, m.Role+"/"+m.Type+": "+strings.TrimSpace(text))
	}
	return rows
}

// AwaitRow waits until a session's feed has a row, and returns the feed.
func (w *World) AwaitRow(slug, row string) (rows []string) {
	w.tb.Helper()
	Eventually(w.tb, fmt.Sprintf("the feed of %s to have %.200q", slug, row), func() error {
		if rows = w.Feed(slug); !slices.Contains(rows, row) {
			return fmt.Errorf("it has %.200q", rows)
		}
		return nil
	})
	return rows
}

// KillHub ends the world's hub with SIGKILL, and returns once its port is free.
func (w *World) KillHub() {
	w.tb.Helper()
	check(w.tb, syscall.Kill(Fetch[wire.Health](w, "/v1/health").PID, syscall.SIGKILL))
	Eventually(w.tb, "the hub's port to close", func() error {
		response, err := hubClient.Get("http://" + w.HubAddr + "/v1/health")
		if err == nil {
			response.Body.Close()
		}
		if !errors.Is(err, syscall.ECONNREFUSED) {
			return errors.New("it is open")
		}
		return nil
	})
}

// An Event is one of the hub's, with its JSON.
type Event struct{ Name, Data string }

// Subscribe opens the event stream, and returns a function that gives the
// events so far.
func (w *World) Subscribe() (received func() []Event) {
	w.tb.Helper()
	request, err := http.NewRequestWithContext(w.tb.Context(), http.MethodGet, "http://"+w.HubAddr+"/v1/events", nil)
	check(w.tb, err)
	response, err := hubClient.Do(request) //nolint:bodyclose // the reader closes it
	check(w.tb, err)
	var mu sync.Mutex
	var events []Event
	go func() {
		defer response.Body.Close()
		for name, data := range web.Events(response.Body) {
			mu.Lock()
			events = append(events, Event{name, data})
			mu.Unlock()
		}
	}()
	return func() []Event {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(events)
	}
}
