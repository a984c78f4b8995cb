package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"shed-ext-rc/internal/wire"
)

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

// KillHub ends the world's hub with SIGKILL, and returns once its port is free, or
// a successor has it.
func (w *World) KillHub() {
	w.tb.Helper()
	pid := Fetch[wire.Health](w, "/v1/health").PID
	check(w.tb, syscall.Kill(pid, syscall.SIGKILL))
	Eventually(w.tb, "the hub's port to close", func() error {
		response, err := httpClient.Get("http://" + w.HubAddr + "/v1/health")
		health := wire.Health{PID: pid}
		if err == nil {
			defer response.Body.Close()
			err = json.NewDecoder(response.Body).Decode(&health)
		}
		if health.PID == pid && !errors.Is(err, syscall.ECONNREFUSED) {
			return errors.New("it is open")
		}
		return nil
	})
}

// Subscribe opens the hub's event stream, and returns a function that gives the
// events so far.
func (w *World) Subscribe() (received func() []Event) {
	w.tb.Helper()
	received, _ = w.Stream("/v1/events")
	return received
}
