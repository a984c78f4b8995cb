package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/version"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	// overviewPatience is the most that a slow host can cost the others.
	overviewPatience = 1500 * time.Millisecond
	// shedPatience is for a host that is asked about alone.
	shedPatience = 10 * time.Second
)

var features = []string{"rc-proxy", "rc-events", "rc-sessions", "openapi"}

func (g *gateway) info(w http.ResponseWriter, _ *http.Request) error {
	info := wire.Info{App: "shed-rc-gateway", Version: version.Version, Features: features}
	for _, l := range g.links {
		info.Sheds = append(info.Sheds, l.Name)
	}
	return web.Reply(w, http.StatusOK, info)
}

func (g *gateway) overview(w http.ResponseWriter, r *http.Request) error {
	overview := wire.Overview{Version: version.Version, Features: features, Sheds: make([]wire.Shed, len(g.links))}
	var all sync.WaitGroup
	for i, l := range g.links {
		all.Go(func() { overview.Sheds[i] = l.describe(r.Context(), overviewPatience) })
	}
	all.Wait()
	return web.Reply(w, http.StatusOK, overview)
}

func shedOverview(l *link, w http.ResponseWriter, r *http.Request) error {
	return web.Reply(w, http.StatusOK, l.describe(r.Context(), shedPatience))
}

// describe decodes what the host says, so that one host's nonsense cannot make
// a client reject the whole overview.
func (l *link) describe(ctx context.Context, patience time.Duration) wire.Shed {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var shed wire.Shed
	status, reply, err := l.exchange(ctx, http.MethodGet, url.URL{Path: "/overview"}, nil)
	switch {
	case errors.Is(err, errConnecting), err != nil && ctx.Err() != nil:
		shed = wire.Shed{Status: wire.ShedConnecting, Error: "the host has not answered yet"}
	case err != nil:
		shed = wire.Shed{Status: wire.ShedStopped, Error: err.Error()}
	case tooManyValues(reply):
		shed = wire.Shed{Status: wire.ShedStopped, Error: "the host lists too much to show"}
	case status != http.StatusOK || json.Unmarshal(reply, &shed) != nil:
		shed = wire.Shed{Status: wire.ShedStopped, Error: cmp.Or(gjson.GetBytes(reply, "message").Str, "the host's reply makes no sense")}
	default:
		shed.Status = wire.ShedRunning
	}
	if shed.Name = l.Name; shed.Sessions == nil {
		shed.Sessions = []wire.Session{}
	}
	return shed
}
