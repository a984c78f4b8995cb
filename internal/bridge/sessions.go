package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/version"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	// hubPoll is how often a host without sessions is checked for a hub, which
	// create starts. Sessions made without one are looked for every sessionPolls times.
	hubPoll      = time.Second
	sessionPolls = 30
)

// hubIsWanted reports whether there is a hub, or a session for one to follow.
func (b *bridge) hubIsWanted(ctx context.Context, askTmux bool) bool {
	if _, err := b.machine.Hub.Health(ctx); err == nil || !askTmux {
		return err == nil
	}
	slugs, _ := b.machine.Slugs(ctx)
	return len(slugs) > 0
}

// events is the hub's stream, once a hub is wanted.
func (b *bridge) events(w http.ResponseWriter, r *http.Request) error {
	for polls := 0; !b.hubIsWanted(r.Context(), polls%sessionPolls == 0); polls++ {
		select {
		case <-r.Context().Done():
			return nil
		case <-time.After(hubPoll):
		}
	}
	r.URL.Path = "/v1/events"
	return b.hub.relay(w, r)
}

// overview starts no hub on a host without sessions.
func (b *bridge) overview(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	sessions, err := b.hub.sessions(ctx)
	if err != nil && b.hubIsWanted(ctx, true) {
		if err = b.hub.ensure(ctx); err == nil {
			sessions, err = b.hub.sessions(ctx)
		}
	}
	if err == nil {
		capabilities := b.capabilities.get(time.Now(), func() []byte { return web.Encode(b.machine.Capabilities()) })
		return web.ReplyEncoded(w, http.StatusOK, fmt.Appendf(nil, `{"hub":true,"rc_sessions":%s,"capabilities":%s}`, sessions, capabilities))
	}
	listing, listErr := b.machine.List(ctx)
	if listErr != nil {
		return refusalOf(listErr)
	}
	shed := wire.Shed{Listing: *listing}
	if len(listing.Sessions) > 0 {
		shed.Error = err.Error()
	}
	return web.Reply(w, http.StatusOK, shed)
}

func (b *bridge) create(w http.ResponseWriter, r *http.Request) error {
	var body json.RawMessage
	if err := web.ReadJSON(w, r, wire.MaxSendBody, &body); err != nil {
		return err
	}
	// A misspelt mode or directory must not start an agent without it.
	var request wire.CreateRequest
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		return wire.InvalidRequest.Errorf("%v; create takes kind, slug, name, workdir, permission_mode, prompt and wait", err)
	}
	ctx, done := b.finish(r)
	defer done()
	session, err := b.machine.Create(ctx, rc.Options{
		Kind: cmp.Or(request.Kind, rc.DefaultKind), Slug: request.Slug, Name: request.Name, Workdir: request.Workdir,
		Mode: request.Mode, Prompt: request.Prompt, Wait: request.Wait, CreatedBy: "shed-ext-rc-gateway/" + version.Version,
	})
	if session == nil { // else only the kickoff failed, as the session says
		return refusalOf(err)
	}
	return web.Reply(w, http.StatusCreated, session)
}

func (b *bridge) kill(w http.ResponseWriter, r *http.Request) error {
	ctx, done := b.finish(r)
	defer done()
	slug := r.PathValue("slug")
	s, err := b.machine.Look(ctx, slug)
	if err != nil && !errors.Is(err, rc.ErrNotFound) {
		return refusalOf(err)
	}
	if err == nil && r.URL.Query().Has("id") && s.Info.ID != r.URL.Query().Get("id") {
		return wire.NotAccepting.Errorf("session %s has been replaced by another with the same slug", slug)
	}
	if err := b.machine.Kill(ctx, slug); err != nil {
		return refusalOf(err)
	}
	return web.Reply(w, http.StatusOK, map[string]bool{"killed": true})
}

func refusalOf(err error) error {
	switch {
	case errors.Is(err, rc.ErrInvalid):
		return wire.InvalidRequest.Errorf("%v", err)
	case errors.Is(err, rc.ErrTaken):
		return wire.SlugTaken.Errorf("%v", err)
	default:
		return wire.HostFailed.Errorf("%v", err)
	}
}
