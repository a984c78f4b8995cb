package rig

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

var httpClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

var hubAPI = sync.OnceValues(func() (*API, error) { return LoadAPI(wire.OpenAPI) })

// A Client calls a hub or a gateway. Every reply must fit its OpenAPI document.
type Client struct {
	tb      testing.TB
	base    string
	api     *API
	headers []string
}

// A Response is what a server answered.
type Response struct {
	Status int
	Header http.Header
	// Code is that of a refusal.
	Code wire.Code
	Body string
}

// Get is Request for a GET.
func (c Client) Get(path string) Response {
	c.tb.Helper()
	return c.Request(http.MethodGet, path, "")
}

// Post is Request for a POST of a value, as JSON.
func (c Client) Post(path string, value any) Response {
	c.tb.Helper()
	body, err := json.Marshal(value)
	check(c.tb, err)
	return c.Request(http.MethodPost, path, string(body))
}

// Request calls the server. headers are names and values in turn.
func (c Client) Request(method, path, body string, headers ...string) Response {
	c.tb.Helper()
	response := c.open(method, path, body, headers)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	check(c.tb, err)
	if c.api != nil {
		check(c.tb, c.api.Check(response, string(reply)))
	}
	code := cmp.Or(gjson.GetBytes(reply, "error.code").Str, gjson.GetBytes(reply, "error").Str)
	return Response{Status: response.StatusCode, Header: response.Header, Code: wire.Code(code), Body: string(reply)}
}

func (c Client) open(method, path, body string, headers []string) *http.Response {
	c.tb.Helper()
	request, err := http.NewRequestWithContext(c.tb.Context(), method, c.base+path, strings.NewReader(body))
	check(c.tb, err)
	for pair := range slices.Chunk(slices.Concat(c.headers, headers), 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := httpClient.Do(request)
	check(c.tb, err)
	return response
}

// An Event is a server-sent one, with its JSON.
type Event struct{ Name, Data string }

// Stream opens an event stream. It returns a function that gives the events so
// far, and one that hangs up.
func (c Client) Stream(path string) (received func() []Event, hangUp func()) {
	c.tb.Helper()
	response := c.open(http.MethodGet, path, "", nil) //nolint:bodyclose // the end of the test does, at the latest
	var mu sync.Mutex
	var events []Event
	go func() {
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
	}, func() { _ = response.Body.Close() }
}
