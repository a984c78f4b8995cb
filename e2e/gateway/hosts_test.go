package gateway

import (
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestASessionsLifeOverOneConnection(t *testing.T) {
	s := newSite(t)
	s.ssh.SetLogin("echo Welcome; printf 'no newline'; echo noise >&2", "fish")
	s.start("--host", "local")
	events, _ := s.Stream("/api/rc/events")
	equal(t, "hosts", rig.Decode[wire.Info](s.near, s.Get("/api/info").Body).Sheds, []string{"far", "local"})
	equal(t, "a hub without sessions", s.awaitStatus("far", wire.ShedRunning).Hub, false)

	for _, host := range []string{"far", "local"} {
		sessions, session := "/api/sheds/"+host+"/sessions", "/api/sheds/"+host+"/rc/v1/sessions/a"
		created := s.Post(sessions, wire.CreateRequest{Kind: "shell", Slug: "a", Workdir: ".", Prompt: "pwd >where"})
		answered(t, created, "201")
		answered(t, s.Post(sessions, wire.CreateRequest{Kind: "shell", Slug: "a"}), "409 slug_taken")
		answered(t, s.Post(sessions, wire.CreateRequest{Kind: "shell", Workdir: "missing"}), "400 invalid_request")
		answered(t, s.Post(sessions, map[string]string{"kind": "shell", "cwd": "/"}), "400 invalid_request")
		awaitEvent(t, events, 1, wire.EventHubAvailable, host)
		answered(t, s.Post(session+"/send", wire.TextRequest{Text: "echo $((6*7))x"}), "200")
		await(t, "the output", func() bool { return strings.Contains(s.Get(session+"/screen").Body, "42x") })
		answered(t, s.Post(session+"/interrupt", nil), "409 not_supported")
	}
	where, _ := os.ReadFile(s.far.Home + "/where")
	equal(t, "where it ran", string(where), s.far.Home+"\n")
	await(t, "both in the overview", func() bool {
		sheds := rig.Decode[wire.Overview](s.near, s.Get("/api/overview").Body).Sheds
		return len(sheds) == 2 && !slices.ContainsFunc(sheds, func(shed wire.Shed) bool {
			return !shed.Hub || len(shed.Sessions) != 1 || shed.Capabilities.Version != 4
		})
	})

	answered(t, s.Request("DELETE", "/api/sheds/far/sessions/a?id=earlier", ""), "409 not_accepting")
	answered(t, s.Request("DELETE", "/api/sheds/far/sessions/a", ""), "200")
	awaitEvent(t, events, 1, wire.EventSession, `{"session":null,"shed":"far","slug":"a"}`)
	answered(t, s.Get(farHub+"/sessions/a"), "404 unknown_slug")
	equal(t, "connections", s.ssh.Connections(), 1)
}

func TestALostHubAndALostConnectionComeBack(t *testing.T) {
	s := newSite(t).start()
	s.far.Create("shell", "a")
	events, _ := s.Stream("/api/rc/events")
	awaitEvent(t, events, 1, wire.EventHubAvailable, "far")

	s.far.KillHub()
	awaitEvent(t, events, 1, wire.EventHubUnavailable, `{"shed":"far"}`)
	awaitEvent(t, events, 2, wire.EventHubAvailable, "far")

	s.ssh.SetLogin("exit 255", "")
	s.ssh.Cut()
	awaitEvent(t, events, 1, wire.EventShedStopped, `{"shed":"far"}`)
	answered(t, s.Get(farHub+"/sessions"), "503 SHED_NOT_RUNNING")
	s.ssh.SetLogin("", "/bin/sh")
	awaitEvent(t, events, 3, wire.EventHubAvailable, "far")
	s.far.Must("kill", "a")
	awaitEvent(t, events, 1, wire.EventSession, `"session":null`)
}

func TestManyRequestsStartOneHub(t *testing.T) {
	s := newSite(t).start()
	var all sync.WaitGroup
	var served atomic.Int32
	for range 20 {
		all.Go(func() {
			if s.Get(farHub+"/sessions").Status == http.StatusOK {
				served.Add(1)
			}
		})
	}
	all.Wait()
	equal(t, "served", served.Load(), 20)
	log, _ := os.ReadFile(s.far.Home + "/.shed-rc-hub/hub.log")
	equal(t, "lines in its log", strings.Count(string(log), "\n"), 1)
}

func TestAHubThatCannotStartTripsTheBreaker(t *testing.T) {
	s := newSite(t).start()
	s.far.Dir(".shed-rc-hub/hub.log")
	for attempt := range 4 {
		response := s.Get(farHub + "/sessions")
		answered(t, response, "503 RC_HUB_UNAVAILABLE")
		equal(t, "held back", strings.Contains(response.Body, "3 starts have failed"), attempt == 3)
	}
	check(t, os.Remove(s.far.Home+"/.shed-rc-hub/hub.log"))
	s.far.Must("serve", "--detach")
	answered(t, s.Get(farHub+"/sessions"), "200")
}

func TestBadHostsDelayNoOther(t *testing.T) {
	s := newSite(t)
	for name, login := range map[string]string{"silent": "sleep 600", "bare": "PATH=/usr/bin:/bin"} {
		ssh := rig.New(t).SSH(t)
		ssh.SetLogin(login, "/bin/sh")
		ssh.Introduce(s.near, name)
	}
	stuck := rig.New(t)
	stuck.SSH(t).Introduce(s.near, "stuck")
	simulateHub(t, stuck, map[string]http.HandlerFunc{"/": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	s.start("--host", "silent", "--host", "bare", "--host", "stuck", "--host", "closed=ssh://"+rig.FreeAddr(t))

	contains(t, s.awaitStatus("closed", wire.ShedStopped).Error, "Connection refused")
	contains(t, s.awaitStatus("bare", wire.ShedStopped).Error, "--remote-bin")
	answered(t, s.Get("/api/sheds/bare/rc/v1/sessions"), "503 RC_HUB_UNAVAILABLE")
	answered(t, s.Get("/api/sheds/silent/rc/v1/sessions"), "503 SHED_NOT_RUNNING")
	await(t, "an overview with the good host", func() bool {
		var statuses []string
		for _, shed := range rig.Decode[wire.Overview](s.near, s.Get("/api/overview").Body).Sheds {
			statuses = append(statuses, shed.Status)
		}
		return strings.Join(statuses, " ") == "running connecting stopped connecting stopped"
	})
}

func TestRemoteBin(t *testing.T) {
	s := newSite(t)
	s.ssh.SetLogin("PATH=/usr/bin:/bin", "/bin/sh")
	check(t, os.Symlink(rig.Binary(t), s.far.Dir("it's $here!")+"/rc"))
	answered(t, s.start("--remote-bin", "~/it's $here!/rc").Get(farHub+"/sessions"), "200")
}

func TestAHostSpeaksOnlyForItself(t *testing.T) {
	s := newSite(t)
	var subscribers atomic.Int32
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/sessions": replying(wire.Sessions{Sessions: []wire.Session{}}),
		"/v1/events": func(w http.ResponseWriter, r *http.Request) {
			subscribers.Add(1)
			defer subscribers.Add(-1)
			streaming("event: shed.stopped\ndata: {\"shed\":\"local\"}\n\nevent: hub.unavailable\ndata: {}\n\n"+
				"event: message.appended\ndata: null\n\nevent: message.appended\revent: shed.stopped\ndata: {}\n\n"+
				"event: message.appended\ndata: {\"shed\":\"local\",\"SHED\":\"local\",\r\"slug\":\"a\",\"extra\":[1,\r2]}\n\n")(w, r)
		},
		"/v1/sessions/page": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Set-Cookie", "planted=1")
			_, _ = w.Write([]byte("<script>alert(1)</script>"))
		},
		"/v1/sessions/moved": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/elsewhere", http.StatusFound) },
		"/v1/sessions/huge":  replying(strings.Repeat("x", 17<<20)),
	})
	s.start()
	for _, slug := range []string{"page", "moved", "huge"} {
		response := s.Get(farHub + "/sessions/" + slug)
		answered(t, response, "502 RC_PROXY_FAILED")
		equal(t, "its headers", response.Header.Get("Set-Cookie")+response.Header.Get("Location"), "")
	}

	equal(t, "subscribers before any client", subscribers.Load(), 0)
	honest := rig.Event{Name: wire.EventMessage, Data: `{"extra":[1,2],"shed":"far","slug":"a"}`}
	for path, want := range map[string][]rig.Event{
		"/api/rc/events":   {{Name: wire.EventHubAvailable, Data: `{"shed":"far"}`}, honest},
		farHub + "/events": {honest},
	} {
		events, hangUp := s.Stream(path)
		awaitEvent(t, events, 1, honest.Name, "extra")
		equal(t, path, events(), want)
		hangUp()
		await(t, "the subscription to end", func() bool { return subscribers.Load() == 0 })
	}
}
