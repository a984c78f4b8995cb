package bench

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
)

// keptAlive holds its connections, as a client that cares for speed would.
var keptAlive = &http.Client{Transport: &http.Transport{}}

// A server is a hub, or a place in a gateway's API.
type server struct {
	w          *world
	url, token string
}

func (w *world) direct() server { return server{w: w, url: "http://" + w.HubAddr} }

func (w *world) call(route string, body []byte) (gjson.Result, time.Duration) {
	w.b.Helper()
	return w.direct().call(route, body)
}

func (w *world) subscribe() *subscriber { return w.direct().subscribe("/v1/events") }

func (s server) request(route string, body []byte) *http.Request {
	method, path, _ := strings.Cut(route, " ")
	request := got(http.NewRequestWithContext(s.w.b.Context(), method, s.url+path, bytes.NewReader(body)))
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	return request
}

// call makes a request that must succeed. The route is a method and a path.
func (s server) call(route string, body []byte) (reply gjson.Result, took time.Duration) {
	w, request := s.w, s.request(route, body)
	w.b.Helper()
	start := time.Now()
	response, err := keptAlive.Do(request)
	w.check(err)
	defer response.Body.Close()
	data := make([]byte, response.ContentLength)
	_, err = io.ReadFull(response.Body, data)
	took = time.Since(start)
	w.check(err)
	w.expect(response.StatusCode < http.StatusMultipleChoices, "%s: %s %s", route, response.Status, data)
	return gjson.ParseBytes(data), took
}

type event struct {
	name, data string
	at         time.Time
}

// A subscriber dates each event as it arrives, which the rig's does not.
type subscriber struct {
	w      *world
	events chan event
	io.Closer
}

func (s server) subscribe(path string) *subscriber {
	w := s.w
	response, err := keptAlive.Do(s.request("GET "+path, nil)) //nolint:bodyclose // the subscriber closes it
	w.check(err)
	w.expect(response.StatusCode == http.StatusOK, "subscribing: %s", response.Status)
	events := make(chan event, 4096)
	go func() {
		var name string
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				name = value
			case "data":
				events <- event{name, value, time.Now()}
			}
		}
	}()
	return &subscriber{w, events, response.Body}
}

// delay returns how long after its cause a session's event came, with the given
// activity or status.
func (s *subscriber) delay(cause time.Time, slug, name, value string) time.Duration {
	s.w.b.Helper()
	for timeout := time.After(rig.Patience); ; {
		select {
		case e := <-s.events:
			says := gjson.GetMany(e.data, "slug", "activity", "status")
			if e.at.After(cause) && e.name == name && says[0].Str == slug && says[1].Str+says[2].Str == value {
				return e.at.Sub(cause)
			}
		case <-timeout:
			s.w.b.Fatalf("no %s event with %q came for %s", name, value, slug)
		}
	}
}
