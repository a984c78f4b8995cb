package model

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A Server answers any number of agents on a loopback port.
type Server struct {
	// URL is where it listens, as http://127.0.0.1:port.
	URL string

	http *http.Server

	mu      sync.Mutex
	prompts []string
	seen    map[[sha256.Size]byte]bool // Histories whose last prompt is in prompts.
	held    map[chan struct{}]bool
	banked  bool // A Release that found nothing held.
}

// A request is the body of a model call in one agent's protocol.
type request interface {
	conversation(http.Header) conversation
	reply(*eventStream) reply
}

// Start serves on a free port until Close.
func Start() (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted model: %w", err)
	}
	s := &Server{
		URL:  "http://" + listener.Addr().String(),
		seen: map[[sha256.Size]byte]bool{},
		held: map[chan struct{}]bool{},
	}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/responses", s.handler(func() request { return new(codexRequest) }))
	mux.Handle("POST /v1/messages", s.handler(func() request { return new(claudeRequest) }))
	mux.Handle("POST /v1/chat/completions", s.handler(func() request { return new(opencodeRequest) }))
	s.http = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }()
	return s, nil
}

// Close stops the server and cuts every response in progress.
func (s *Server) Close() error { return s.http.Close() }

// Prompts returns the user messages that reached the model, in order and
// without surrounding space. One that was submitted twice is there twice;
// retries, title requests and context that an agent injects are left out. A
// sub-agent's task counts as a prompt.
func (s *Server) Prompts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.prompts)
}

// Held returns how many responses are blocked in HOLD or STALL.
func (s *Server) Held() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.held)
}

// Release lets every blocked response finish. If there is none it applies to
// the next, because an agent looks busy before its request gets here.
func (s *Server) Release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.banked = len(s.held) == 0
	for released := range s.held {
		close(released)
	}
	clear(s.held)
}

func (s *Server) handler(newRequest func() request) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		req := newRequest()
		if err := json.NewDecoder(r.Body).Decode(req); err != nil {
			refuse(w, "unreadable request: "+err.Error())
			return
		}
		c := req.conversation(r.Header)
		next := c.next()
		var released chan struct{}
		if next.blocks() {
			released = s.hold()
			defer s.forget(released)
		}
		s.record(c)
		if next.verb == verbFail {
			refuse(w, "scripted failure")
			return
		}
		perform(r.Context(), next, req.reply(newEventStream(w)), released)
	}
}

// record keeps the conversation's new prompts. Being unanswered does not make
// a prompt new: one that failed or was interrupted is sent again with the next.
// So each is identified by its conversation and all the prompts up to it.
func (s *Server) record(c conversation) {
	if c.aside != "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	history := sha256.Sum256([]byte(c.id))
	for i, prompt := range c.prompts {
		history = sha256.Sum256(append(history[:], prompt...))
		if i >= c.answered && !s.seen[history] {
			s.seen[history] = true
			s.prompts = append(s.prompts, prompt)
		}
	}
}

func (s *Server) hold() chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	released := make(chan struct{})
	if s.banked {
		s.banked = false
		close(released)
	} else {
		s.held[released] = true
	}
	return released
}

func (s *Server) forget(released chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, released)
}

// refuse answers with an error that all three agents show and none retries.
func refuse(w http.ResponseWriter, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusBadRequest)
	_, _ = fmt.Fprint(w, object{"type": "error", "error": object{"type": "invalid_request_error", "message": message}})
}
