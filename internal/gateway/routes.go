package gateway

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	shedPath = "/api/sheds/{name}"
	// hubPrefix is followed by one of hubRoutes.
	hubPrefix = shedPath + "/rc"
)

// hubRoutes is the allowlist, with the size limit of each route's body.
var hubRoutes = map[string]int64{
	"GET /v1/sessions":                          0,
	"GET /v1/sessions/{slug}":                   0,
	"GET /v1/sessions/{slug}/messages":          0,
	"GET /v1/sessions/{slug}/replies/{receipt}": 0,
	"GET /v1/sessions/{slug}/screen":            0,
	"GET /v1/sessions/{slug}/diagnosis":         0,
	"POST /v1/sessions/{slug}/send":             wire.MaxSendBody,
	"POST /v1/sessions/{slug}/input":            wire.MaxBody,
	"POST /v1/sessions/{slug}/turn":             wire.MaxBody,
	"POST /v1/sessions/{slug}/interrupt":        wire.MaxBody,
	"POST /v1/sessions/{slug}/approvals/{id}":   wire.MaxBody,
	"POST /v1/sessions/{slug}/questions/{id}":   wire.MaxBody,
	"POST /v1/sessions/{slug}/keys":             wire.MaxBody,
}

func (g *gateway) handlers() map[string]web.Handler {
	handlers := map[string]web.Handler{
		"POST /api/login":                         g.access.login,
		"GET /api/info":                           g.info,
		"GET /api/openapi.json":                   serveOpenAPI,
		"GET /api/overview":                       g.overview,
		"GET /api/rc/events":                      g.allEvents,
		"GET " + shedPath:                         g.onShed(shedOverview),
		"POST " + shedPath + "/sessions":          g.onShed(forward(wire.MaxSendBody)),
		"DELETE " + shedPath + "/sessions/{slug}": g.onShed(forward(0)),
		"GET " + hubPrefix + "/v1/events":         g.onShed(shedEvents),
	}
	for route, limit := range hubRoutes {
		handlers[strings.Replace(route, " ", " "+hubPrefix, 1)] = g.onShed(forward(limit))
	}
	return handlers
}

func (g *gateway) routes() http.Handler {
	api := http.NewServeMux()
	allowed := map[string]string{}
	for pattern, handle := range g.handlers() {
		api.Handle(pattern, handle)
		method, route, _ := strings.Cut(pattern, " ")
		allowed[route] = strings.TrimPrefix(allowed[route]+", "+method, ", ")
	}
	for route, methods := range allowed {
		api.Handle(route, web.Handler(func(w http.ResponseWriter, _ *http.Request) error {
			w.Header().Set("Allow", methods)
			return wire.GatewayBadMethod.Errorf("this route takes %s", methods)
		}))
	}
	api.Handle("/", web.Handler(func(http.ResponseWriter, *http.Request) error { return errNoRoute }))

	page := newPage()
	return web.Handler(func(w http.ResponseWriter, r *http.Request) error {
		_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(2 * replyPatience))
		setPolicy(w.Header())
		if !strings.HasPrefix(r.URL.Path, "/api/") {
			page.ServeHTTP(w, r)
			return nil
		}
		w.Header().Set("Cache-Control", "no-store")
		if err := g.access.check(w, r); err != nil {
			return err
		}
		if path.Clean(r.URL.Path) != r.URL.Path { // which the mux would redirect
			return errNoRoute
		}
		api.ServeHTTP(w, r)
		return nil
	})
}

var errNoRoute = wire.GatewayNotFound.Errorf("there is no such route; /api/openapi.json lists them")

// onShed finds a route's host, and checks the rest of its wildcards.
func (g *gateway) onShed(handle func(*link, http.ResponseWriter, *http.Request) error) web.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		i := slices.IndexFunc(g.links, func(l *link) bool { return l.Name == r.PathValue("name") })
		if i < 0 {
			return wire.ShedNotFound.Errorf("there is no host %q; /api/info lists them", r.PathValue("name"))
		}
		if strings.ContainsFunc(r.PathValue("slug"), notInSlug) {
			return errNoRoute
		}
		if id := r.PathValue("id") + r.PathValue("receipt"); id != "" && !wire.AskID().MatchString(id) {
			return errNoRoute
		}
		return handle(g.links[i], w, r)
	}
}

func notInSlug(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '_' && r != '-'
}
