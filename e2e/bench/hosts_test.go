package bench

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const manyHosts, sessionsEach = 100, 20

// benchManyHosts gives each host a real ssh, sshd and bridge. They share one
// simulated hub, and this machine's cores.
func benchManyHosts(b *testing.B) {
	far, near := newWorld(b), rig.New(b)
	far.simulateHub()
	far.SSH(b).Introduce(near, "host*")
	var flags []string
	for i := range manyHosts {
		flags = append(flags, "--host", fmt.Sprint("host", i))
	}
	g := near.StartGateway(flags...)
	api := server{far, g.URL + "/api", g.Token}
	api.awaitHosts()
	defer api.subscribe("/rc/events").Close() // as an open page would

	const runs = 41
	before := cpuOf(g.PID)
	wall := sample(runs, func(int) time.Duration {
		reply, took := api.call("GET /overview", nil)
		listed := len(reply.Get("sheds.#.rc_sessions.#.slug|@flatten").Array())
		far.expect(listed == manyHosts*sessionsEach, "the overview has %d sessions", listed)
		return took
	})
	cpu := (cpuOf(g.PID) - before) / runs
	_, peak := memoryOf(g.PID)
	name := fmt.Sprintf("gateway, %d hosts of %d sessions: ", manyHosts, sessionsEach)
	report(b,
		row{measure: name + "overview", unit: "ms", ours: wall.median(), limit: 100},
		row{measure: name + "overview, worst", unit: "ms", ours: slices.Max(wall)},
		row{measure: name + "overview, its own CPU", unit: "ms", ours: ms(cpu)},
		row{measure: name + "peak resident memory", unit: "MB", ours: peak, limit: 64})
}

// simulateHub lists sessions that have every field of a real one.
func (w *world) simulateHub() {
	var list wire.Sessions
	now := wire.Stamp(time.Now())
	for i := range sessionsEach {
		slug := fmt.Sprintf("s%03d", i)
		list.Sessions = append(list.Sessions, wire.Session{
			Slug: slug, TmuxSession: "rc-" + slug, Kind: "codex", State: wire.Ready, Managed: true, Lane: wire.LaneTUI,
			DisplayName: slug, Workdir: w.Home, ID: fmt.Sprintf("%036d", i), CreatedBy: "shed-ext-rc/dev", CreatedAt: now,
			Live: wire.Live{Activity: wire.NeedsInput, ActivityAt: now, LastMessage: prose(200)},
		})
	}
	mux := http.NewServeMux()
	for path, reply := range map[string]any{"/v1/health": wire.Health{App: wire.HubApp}, "/v1/sessions": list} {
		body := append(web.Encode(reply), '\n')
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _ = web.ReplyEncoded(w, http.StatusOK, body) })
	}
	mux.HandleFunc("/v1/events", func(w http.ResponseWriter, r *http.Request) { web.DefaultPace.Stream(r.Context(), w, nil) })
	hub, listener := &http.Server{Handler: mux}, got(net.Listen("tcp", w.HubAddr))
	w.b.Cleanup(func() { _ = hub.Close() })
	go func() { _ = hub.Serve(listener) }()
}
