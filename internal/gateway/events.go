package gateway

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// hubEvents are all that a host may send.
var hubEvents = []string{wire.EventSession, wire.EventActivity, wire.EventMessage, wire.EventTurn}

func (g *gateway) allEvents(w http.ResponseWriter, r *http.Request) error {
	queue, cancel := g.events.Subscribe()
	defer cancel()
	web.DefaultPace.Stream(r.Context(), w, queue)
	return nil
}

// setAudience subscribes to the hosts for as long as anyone subscribes to us.
func (g *gateway) setAudience(ctx context.Context, present bool) {
	if !present {
		g.unfollow()
		return
	}
	ctx, g.unfollow = context.WithCancel(ctx)
	for _, l := range g.links {
		go l.follow(ctx)
	}
}

func (l *link) follow(ctx context.Context) {
	for pauses := newBackoff(); ctx.Err() == nil; {
		state := l.state.Load()
		if state.conn == nil {
			select {
			case <-state.over:
				pauses = newBackoff()
			case <-ctx.Done():
			}
			continue
		}
		if stream, err := l.subscribe(ctx, "/events"); err == nil {
			l.announce(wire.EventHubAvailable)
			for frame := range l.frames(stream) {
				l.events.Publish(frame)
			}
			_ = stream.Close()
		}
		if ctx.Err() == nil {
			l.announce(wire.EventHubUnavailable)
		}
		pauses.wait(ctx, nil)
	}
}

func (l *link) subscribe(ctx context.Context, path string) (io.ReadCloser, error) {
	response, err := l.open(ctx, http.MethodGet, url.URL{Path: path}, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		_ = response.Body.Close()
		return nil, wire.HubUnavailable.Errorf("the hub on %s is not answering", l.Name)
	}
	return response.Body, nil
}

// frames writes each of a hub's events anew, under the name that we know the host by.
func (l *link) frames(stream io.Reader) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for name, data := range web.Events(stream) {
			var fields map[string]json.RawMessage
			if !slices.Contains(hubEvents, name) || json.Unmarshal([]byte(data), &fields) != nil || fields == nil {
				continue
			}
			// Go's decoder, for one, would take "SHED" for the same field.
			maps.DeleteFunc(fields, func(key string, _ json.RawMessage) bool { return strings.EqualFold(key, "shed") })
			fields["shed"] = web.Encode(l.Name)
			if !yield(web.Frame(nil, name, fields)) {
				return
			}
		}
	}
}

// shedEvents is one hub's stream, and ends with it.
func shedEvents(l *link, w http.ResponseWriter, r *http.Request) error {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	stream, err := l.subscribe(ctx, "/v1/events")
	if err != nil {
		return err
	}
	queue := make(chan []byte)
	go func() {
		defer close(queue)
		defer stream.Close()
		for frame := range l.frames(stream) {
			select {
			case queue <- frame:
			case <-ctx.Done():
			}
		}
	}()
	web.DefaultPace.Stream(ctx, w, queue)
	return nil
}
