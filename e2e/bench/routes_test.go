package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/internal/wire"
)

const (
	// Routes that answer from memory can afford more runs than those that need tmux.
	quickRuns, routeRuns = 101, 11
	sessionsPath         = "/v1/sessions/"
)

// route times a request, from its first byte to the reply's last.
func (d desk) route(route string, body any, want string) time.Duration {
	d.b.Helper()
	var encoded []byte
	if body != nil {
		encoded = encode(body)
	}
	reply, took := d.call(route, encoded)
	d.expect(strings.Contains(reply.Raw, want), "%s answered %.500q, want %q", route, reply.Raw, want)
	return took
}

func benchRoutes(b *testing.B) {
	d := newDesk(b)
	d.readRoutes()
	d.textRoutes()
	d.steeringRoutes()
	for _, kib := range []int{1, 250} {
		d.measure(fmt.Sprintf("POST /ingest, %dKiB", kib), quickRuns, func() time.Duration {
			return d.route("POST /v1/ingest/cursor?event=afterShellExecution&slug="+hooked, object{"output": prose(kib << 10)}, `"accepted":true`)
		})
	}
	d.measure("POST /refresh", routeRuns, func() time.Duration { return d.route("POST /v1/refresh", nil, "refreshed") })
	d.measure("POST /shutdown", 5, func() time.Duration {
		defer d.Must("serve", "--detach")
		defer d.Must("serve", "--stop") // it waits for the port
		return d.route("POST /v1/shutdown", nil, "stopping")
	})
}

func (d desk) readRoutes() {
	sent, _ := d.call("POST "+sessionsPath+typed+"/send", encode(wire.TextRequest{Text: shortPrompt}))
	d.took(typed, shortPrompt)
	for _, r := range []struct{ name, path, want string }{
		{"health", "/v1/health", wire.HubApp},
		{"sessions", "/v1/sessions", hooked},
		{"sessions/{slug}", sessionsPath + short, `"state":"ready"`},
		{"messages, short feed", sessionsPath + short + "/messages", "reply 000"},
		{"messages, 200 rows of a full feed", sessionsPath + full + "/messages?limit=200&since=300", "reply 249"},
		{"replies", sessionsPath + typed + "/replies/" + sent.Get("receipt").Str, replyTo(shortPrompt)},
		{"diagnosis", sessionsPath + short + "/diagnosis", "rollout-"},
		{"screen", sessionsPath + short + "/screen", "Ask Codex"},
	} {
		d.measure("GET /"+r.name, quickRuns, func() time.Duration { return d.route("GET "+r.path, nil, r.want) })
	}
	d.measure("GET /events, until open", quickRuns, func() time.Duration {
		start := time.Now()
		events := d.subscribe()
		defer events.Close()
		return time.Since(start)
	})
}

func (d desk) textRoutes() {
	const bodyLimit = 15 << 10 // of input and turn, less what JSON adds
	for _, r := range []struct{ verb, slug, size, prompt string }{
		{"send", typed, sizes[0].name, sizes[0].prompt},
		{"send", typed, sizes[1].name, sizes[1].prompt},
		{"input", typed, "small", shortPrompt},
		{"input", typed, "15KiB", prose(bodyLimit)},
		{"turn", live, "small", shortPrompt},
		{"turn", live, "15KiB", prose(bodyLimit)},
	} {
		d.measure("POST /"+r.verb+", "+r.size, routeRuns, func() time.Duration {
			defer d.took(r.slug, r.prompt)
			return d.route("POST "+sessionsPath+r.slug+"/"+r.verb, wire.TextRequest{Text: r.prompt}, "")
		})
	}
}

func (d desk) steeringRoutes() {
	const post = "POST " + sessionsPath + live
	d.measure("POST /approvals", routeRuns, func() time.Duration {
		defer d.settled(`"allow"`)
		return d.route(post+"/approvals/"+d.ask(cueAsk), wire.DecisionRequest{Decision: wire.Allow}, "resolved")
	})
	d.measure("POST /questions", routeRuns, func() time.Duration {
		defer d.settled(`"Blue"`)
		return d.route(post+"/questions/"+d.ask(cueQuestion), wire.AnswersRequest{Answers: [][]string{{"Blue"}}}, "resolved")
	})
	d.measure("POST /interrupt, claude-live", 5, func() time.Duration {
		return d.interrupting(func() time.Duration { return d.route(post+"/interrupt", nil, "interrupting") })
	})
	press := func(key, want string) time.Duration {
		screen, _ := d.call("GET "+sessionsPath+typed+"/screen", nil)
		return d.route("POST "+sessionsPath+typed+"/keys", wire.KeysRequest{Keys: []string{key}, Tag: screen.Get("tag").Str}, want)
	}
	d.measure("POST /keys", routeRuns, func() time.Duration {
		defer press("BSpace", "Ask Codex")
		return press("x", "› x")
	})
}
