package opencode

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/r3labs/sse/v2"
	"github.com/tidwall/gjson"
	"gopkg.in/cenkalti/backoff.v1"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/peer"
	"shed-ext-rc/internal/text"
)

const (
	// headerTimeout matters: a request sent just as the port opens never returns.
	headerTimeout = 5 * time.Second
	getTimeout    = 20 * time.Second
	// silenceTimeout is three missed heartbeats.
	silenceTimeout = 30 * time.Second
	maxReply       = 128 << 20
)

var sessionID = lanes.Pattern(`^[A-Za-z0-9_-]{1,256}$`)

// server is the HTTP server inside one opencode. It can only be read from: its
// store holds every conversation of the user's, and it would take a write to any.
type server struct {
	base   string
	client *http.Client
}

func serverOf(pane *lanes.Pane) (*server, bool) {
	port, err := strconv.ParseUint(strings.TrimSpace(pane.Env[portKey]), 10, 16)
	if err != nil || port == 0 {
		return nil, false
	}
	return &server{
		base: fmt.Sprintf("http://127.0.0.1:%d", port),
		client: &http.Client{
			Transport: authorized{pane.Env[passwordKey], &http.Transport{
				DialContext: peer.Dial, ResponseHeaderTimeout: headerTimeout, DisableKeepAlives: true, DisableCompression: true,
			}},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, true
}

type authorized struct {
	password string
	next     http.RoundTripper
}

func (a authorized) RoundTrip(r *http.Request) (*http.Response, error) {
	if a.password != "" {
		r = r.Clone(r.Context())
		r.SetBasicAuth(username, a.password)
	}
	return a.next.RoundTrip(r)
}

// exchange returns a reply's JSON. An unknown route answers 200 with a web page,
// so the status alone proves nothing.
func (s *server) exchange(request *http.Request) (gjson.Result, error) {
	response, err := s.client.Do(request)
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	var body strings.Builder
	if _, err := io.Copy(&body, io.LimitReader(response.Body, maxReply)); err != nil {
		return gjson.Result{}, err
	}
	if response.StatusCode != http.StatusNoContent && (response.StatusCode != http.StatusOK || !gjson.Valid(body.String())) {
		return gjson.Result{}, fmt.Errorf("%s %s: %s: %.200s", request.Method, request.URL, response.Status, body.String())
	}
	return gjson.Parse(body.String()), nil
}

func (s *server) get(ctx context.Context, path string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, getTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.base+path, nil)
	if err != nil {
		return gjson.Result{}, err
	}
	return s.exchange(request)
}

// events subscribes once. The channel closes when the stream ends, falls silent
// or ctx ends; what it missed after that is for the caller to fetch.
func (s *server) events(ctx context.Context) <-chan gjson.Result {
	events := make(chan gjson.Result, 16)
	go func() {
		defer close(events)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		silence := time.AfterFunc(silenceTimeout, cancel)
		defer silence.Stop()
		// By default the library would drop a frame over 64 KiB, and then reconnect
		// behind our back.
		client := sse.NewClient(s.base+"/event", sse.ClientMaxBufferSize(lanes.MaxRecord))
		client.Connection, client.ReconnectStrategy = s.client, &backoff.StopBackOff{}
		_ = client.SubscribeRawWithContext(ctx, func(frame *sse.Event) {
			silence.Stop()
			defer silence.Reset(silenceTimeout)
			if !gjson.ValidBytes(frame.Data) { // the last, if the stream was cut
				return
			}
			select {
			case events <- gjson.ParseBytes(frame.Data):
			case <-ctx.Done():
			}
		})
	}()
	return events
}

// conversation is the only way to write to a server, and every write is below
// the conversation's own path.
type conversation struct {
	server *server
	id     string
}

func (s *server) conversation(id string) (*conversation, bool) {
	if !sessionID().MatchString(id) {
		return nil, false
	}
	return &conversation{server: s, id: strings.Clone(id)}, true
}

func (c *conversation) path() string { return "/session/" + url.PathEscape(c.id) }

func (c *conversation) get(ctx context.Context, below string) (gjson.Result, error) {
	return c.server.get(ctx, c.path()+below)
}

func (c *conversation) prompt(ctx context.Context, agent, message string) error {
	body := map[string]any{"parts": []map[string]string{{"type": "text", "text": message}}}
	if agent != "" {
		body["agent"] = agent
	}
	return c.post(ctx, "/prompt_async", body)
}

func (c *conversation) abort(ctx context.Context) error { return c.post(ctx, "/abort", struct{}{}) }

// reply answers an ask. A sub-agent's is answered under its root too.
func (c *conversation) reply(ctx context.Context, ask, response string) error {
	return c.post(ctx, "/permissions/"+url.PathEscape(ask), map[string]string{"response": response})
}

func (c *conversation) post(ctx context.Context, below string, body any) error {
	var encoded bytes.Buffer
	if err := text.WriteJSON(&encoded, body); err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server.base+c.path()+below, &encoded)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	result, err := c.server.exchange(request)
	if result.Type == gjson.False {
		return fmt.Errorf("POST %s: refused", request.URL)
	}
	return err
}
