package soak

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

func TestGatewayIsKilled(t *testing.T) {
	t.Parallel()
	near, far := newWorld(t), newWorld(t)
	far.SSH(t).Introduce(near.World, "far")
	far.Create("codex", "a")
	const route = "/api/sheds/far/rc/v1/sessions/a/send"
	var prompts []*prompt
	var token string
	for i := range rounds() + 1 {
		g := near.StartGateway("--host", "far")
		near.require(i == 0 || g.Token == token, "the token has changed")
		token = g.Token
		client := g.Client(near.World)
		first, p := &prompt{slug: "a", text: fmt.Sprint("first ", i)}, far.newPrompt("a", i)
		prompts = append(prompts, first, p)
		response := client.Post(route, wire.TextRequest{Text: first.text})
		near.require(response.Status == http.StatusOK, "a new gateway's first request: %s", response.Body)
		client.Stream("/api/rc/events")
		done := make(chan struct{})
		go func() { defer close(done); p.result.Code = post(g, route, wire.TextRequest{Text: p.text}) }()
		near.strike(g.PID, 60*time.Millisecond)
		<-done
	}
	near.awaitNoProcess()
	far.converse("a", "last")
	t.Logf("%d of %d requests got an error", far.checkArrivals(append(prompts, &prompt{slug: "a", text: "last"})), rounds()+1)
	far.windDown("a")
}

// post returns an exit code, for a gateway that may not live to answer.
func post(g rig.Gateway, route string, body any) (code int) {
	request, _ := http.NewRequest(http.MethodPost, g.URL+route, strings.NewReader(string(web.Encode(body))))
	request.Header.Set("Authorization", "Bearer "+g.Token)
	response, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return 1
	}
	defer response.Body.Close()
	return min(1, response.StatusCode-http.StatusOK)
}

func TestKeeperIsKilled(t *testing.T) {
	t.Parallel()
	near := newWorld(t)
	far, ssh := near.withShunt()
	padding := strings.Repeat("a line of the user's\n", 10_000)
	version := func(n int) string { return fmt.Sprintf("version %d.", n) }
	file, runs := far.WriteFile("work/file", version(0)+padding), ""
	keeper := func() (pids []int) {
		near.await("one keeper", func() bool {
			near.succeeded(near.Exec("", "shunt", "run", "@web", "true"))
			pids = near.Processes("keeper")
			return len(pids) == 1
		})
		return pids
	}
	for i := range rounds() {
		pid := keeper()[0]
		edit := near.begin("", "shunt", "edit", "@web", file, version(i), version(i+1))
		run := near.begin("", "shunt", "run", "@web", fmt.Sprintf("echo %d >>runs", i))
		near.strike(pid, 60*time.Millisecond)
		// Neither needs the keeper once it has a channel, or to get one.
		near.succeeded(edit())
		near.succeeded(run())
		runs += fmt.Sprintln(i)
		near.require(read(file) == version(i+1)+padding, "the file has %d bytes: %.40q", len(read(file)), read(file))
		near.require(read(far.Home+"/runs") == runs, "the commands that ran: %q", read(far.Home+"/runs"))
	}
	beside, err := os.ReadDir(filepath.Dir(file))
	near.require(err == nil && len(beside) == 1, "beside the file: %v %v", beside, err)
	near.strike(keeper()[0], time.Millisecond)
	// ssh's shared connection outlasts its last user by design, and no channel may.
	near.awaitNoProcess("[mux]")
	far.awaitNoProcess("sshd")
	ssh.Cut()
	near.awaitNoProcess()
}
