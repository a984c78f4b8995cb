package model

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// An object is a JSON object, and prints as one.
type object map[string]any

func (o object) String() string {
	data, err := json.Marshal(o)
	if err != nil {
		panic(err) // Objects are built from literals in this package.
	}
	return string(data)
}

func newID(prefix string) string { return prefix + "_" + rand.Text() }

// An eventStream writes server-sent events. It ignores write errors: hanging
// up is how an agent interrupts a response.
type eventStream struct{ w http.ResponseWriter }

func newEventStream(w http.ResponseWriter) *eventStream {
	w.Header().Set("Content-Type", "text/event-stream")
	return &eventStream{w}
}

// event sends fields under a name, which is repeated as their "type".
func (s *eventStream) event(name string, fields object) {
	fields["type"] = name
	_, _ = fmt.Fprintf(s.w, "event: %s\n", name)
	s.data(fields.String())
}

func (s *eventStream) data(line string) {
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", line)
	_ = http.NewResponseController(s.w).Flush()
}
