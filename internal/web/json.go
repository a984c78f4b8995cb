// Package web is what the hub, the bridge and the gateway share in serving
// HTTP: JSON bodies, refusals and server-sent events.
package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const bodyPatience = 30 * time.Second

// Refusal is an error that is its own reply.
type Refusal interface {
	error
	Status() int
}

// Handler writes a reply, or returns the refusal to write instead.
type Handler func(http.ResponseWriter, *http.Request) error

func (handle Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := handle(w, r); err != nil {
		refusal, ok := errors.AsType[Refusal](err)
		if !ok {
			refusal = &wire.Error{Code: wire.DeliveryFailed, Message: err.Error()}
		}
		_ = Reply(w, refusal.Status(), refusal)
	}
}

// Encode returns the JSON of one of our own types.
func Encode(v any) []byte {
	var buf bytes.Buffer
	_ = text.WriteJSON(&buf, v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}

// Reply writes a value as JSON. It returns nil, so that a Handler can end with it.
func Reply(w http.ResponseWriter, status int, body any) error {
	return ReplyEncoded(w, status, Encode(body))
}

// ReplyEncoded is Reply for JSON that is ready. It may append to body.
func ReplyEncoded(w http.ResponseWriter, status int, body []byte) error {
	if !bytes.HasSuffix(body, []byte("\n")) {
		body = append(body, '\n')
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has left needs no telling
	return nil
}

// ReadBody reads a request's body, of at most limit bytes.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(bodyPatience))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, wire.TooLarge.Errorf("the body is over this route's limit of %d bytes; a long message goes through /send, which takes 1 MiB, or in a file", limit)
	}
	if err != nil {
		return nil, wire.InvalidJSON.Errorf("cannot read the body: %v", err)
	}
	_ = control.SetReadDeadline(time.Time{}) // else it would cancel a long request
	return body, nil
}

// ReadJSON is ReadBody for a JSON object.
func ReadJSON(w http.ResponseWriter, r *http.Request, limit int64, into any) error {
	body, err := ReadBody(w, r, limit)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(body, into); err != nil {
		return wire.InvalidJSON.Errorf("the body is not the JSON object that this route takes: %v", err)
	}
	return nil
}
