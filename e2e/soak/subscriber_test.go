package soak

import (
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// A subscriber keeps what it has heard of each session, and not the events,
// which would be millions.
type subscriber struct {
	mu    sync.Mutex
	heard map[string]life
}

// life is when a subscriber last heard each thing of a session.
type life struct{ appeared, working, gone time.Time }

func (w world) subscribe() *subscriber {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, "http://"+w.HubAddr+"/v1/events", nil)
	w.check(err)
	transport := http.Transport{DisableKeepAlives: true, ResponseHeaderTimeout: rig.Patience}
	response, err := transport.RoundTrip(request) //nolint:bodyclose // its reader does
	w.check(err)
	w.require(response.StatusCode == http.StatusOK, "subscribing: %s", response.Status)
	s := &subscriber{heard: map[string]life{}}
	go func() {
		defer response.Body.Close()
		for name, data := range web.Events(response.Body) {
			s.note(name, data)
		}
	}()
	return s
}

func (s *subscriber) note(name, data string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	slug := gjson.Get(data, "slug").Str
	l := s.heard[slug]
	switch {
	case name == wire.EventActivity && gjson.Get(data, "activity").Str == string(wire.Working):
		l.working = time.Now()
	case name == wire.EventSession && gjson.Get(data, "session").IsObject():
		l.appeared = time.Now()
	case name == wire.EventSession:
		l.gone = time.Now()
	}
	s.heard[slug] = l
}

func (s *subscriber) of(slug string) life {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heard[slug]
}

// awaitLives waits until each subscriber has heard each session come and then go.
func (w world) awaitLives(subscribers []*subscriber, slugs []string) {
	w.t.Helper()
	rig.Eventually(w.t, "every lifecycle event", func() error {
		missed := 0
		for _, s := range subscribers {
			for _, slug := range slugs {
				if l := s.of(slug); l.appeared.IsZero() || l.gone.Before(l.appeared) {
					missed++
				}
			}
		}
		if missed > 0 {
			return fmt.Errorf("%d of %d lives were not heard whole", missed, len(subscribers)*len(slugs))
		}
		return nil
	})
}

// subscribeDeaf subscribes and never reads.
func (w world) subscribeDeaf() {
	w.t.Helper()
	conn, err := net.Dial("tcp", w.HubAddr)
	w.check(err)
	w.t.Cleanup(func() { _ = conn.Close() })
	w.check(conn.(*net.TCPConn).SetReadBuffer(1))
	_, err = fmt.Fprint(conn, "GET /v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
	w.check(err)
}
