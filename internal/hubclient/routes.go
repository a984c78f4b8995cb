package hubclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// fetch is call for a route that replies with a T.
func fetch[T any](ctx context.Context, c *Client, method, path string, request any) (T, error) {
	var reply T
	err := c.call(ctx, method, path, request, &reply)
	return reply, err
}

func sessionPath(slug, route string) string {
	return "/v1/sessions/" + strings.ReplaceAll(url.PathEscape(slug), ".", "%2E") + "/" + route
}

// Sessions returns every session, with its activity.
func (c *Client) Sessions(ctx context.Context) ([]wire.Session, error) {
	var reply wire.Sessions
	err := c.call(ctx, http.MethodGet, "/v1/sessions", nil, &reply)
	return reply.Sessions, err
}

// Refresh returns once the hub knows the sessions as they are now.
func (c *Client) Refresh(ctx context.Context) error {
	return c.call(ctx, http.MethodPost, "/v1/refresh", nil, nil)
}

// Session returns one session, with its activity and open asks.
func (c *Client) Session(ctx context.Context, slug string) (wire.Session, error) {
	return fetch[wire.Session](ctx, c, http.MethodGet, strings.TrimSuffix(sessionPath(slug, ""), "/"), nil)
}

// Messages returns the longest page of a feed after since.
func (c *Client) Messages(ctx context.Context, slug string, since uint64) (wire.Page, error) {
	return fetch[wire.Page](ctx, c, http.MethodGet, sessionPath(slug, fmt.Sprintf("messages?since=%d&limit=200", since)), nil)
}

// Send gives a session a message.
func (c *Client) Send(ctx context.Context, slug, message string) (wire.Sent, error) {
	return fetch[wire.Sent](ctx, c, http.MethodPost, sessionPath(slug, "send"), wire.TextRequest{Text: message})
}

// Reply says what has come of the message that a receipt is for.
func (c *Client) Reply(ctx context.Context, slug, receipt string) (wire.Reply, error) {
	return fetch[wire.Reply](ctx, c, http.MethodGet, sessionPath(slug, "replies/"+url.PathEscape(receipt)), nil)
}

// Interrupt stops a session's turn.
func (c *Client) Interrupt(ctx context.Context, slug string) error {
	return c.call(ctx, http.MethodPost, sessionPath(slug, "interrupt"), nil, nil)
}

// Decide settles an approval.
func (c *Client) Decide(ctx context.Context, slug, id string, decision wire.Decision) error {
	return c.call(ctx, http.MethodPost, sessionPath(slug, "approvals/"+url.PathEscape(id)), wire.DecisionRequest{Decision: decision}, nil)
}

// Answer settles an inquiry.
func (c *Client) Answer(ctx context.Context, slug, id string, answers [][]string) error {
	return c.call(ctx, http.MethodPost, sessionPath(slug, "questions/"+url.PathEscape(id)), wire.AnswersRequest{Answers: answers}, nil)
}

// Diagnosis says how the hub came by what it says of a session.
func (c *Client) Diagnosis(ctx context.Context, slug string) (wire.Diagnosis, error) {
	return fetch[wire.Diagnosis](ctx, c, http.MethodGet, sessionPath(slug, "diagnosis"), nil)
}

// Hook is one run of an agent's hook.
type Hook struct {
	Program, Slug, Event, ID string
	// Session and Pane are the ids of where it ran.
	Session, Pane string
	At            time.Time
	Payload       []byte
}

// Ingest hands the hub a hook, and returns what the hook is to print.
func (c *Client) Ingest(ctx context.Context, hook Hook) ([]byte, error) {
	query := url.Values{
		"slug": {hook.Slug}, "event": {hook.Event}, "id": {hook.ID},
		"session": {hook.Session}, "pane": {hook.Pane}, "at": {strconv.FormatInt(hook.At.UnixMilli(), 10)},
	}
	response, err := c.open(ctx, http.MethodPost, "/v1/ingest/"+hook.Program+"?"+query.Encode(), bytes.NewReader(hook.Payload))
	if err != nil {
		return nil, err
	}
	defer response.Close()
	var ingested wire.Ingested
	err = json.NewDecoder(response).Decode(&ingested)
	return ingested.Reply, err
}

// Changes subscribes to the events of one session, or with no slug of all. The
// channel receives at least once after each, and closes when the stream ends.
func (c *Client) Changes(ctx context.Context, slug string) (<-chan struct{}, error) {
	stream, err := c.open(ctx, http.MethodGet, "/v1/events", nil)
	if err != nil {
		return nil, err
	}
	changes := make(chan struct{}, 1)
	go func() {
		defer close(changes)
		defer stream.Close()
		for _, data := range web.Events(stream) {
			var subject wire.Subject
			if json.Unmarshal([]byte(data), &subject) == nil && (slug == "" || subject.Slug == slug) && len(changes) == 0 {
				changes <- struct{}{}
			}
		}
	}()
	return changes, nil
}
