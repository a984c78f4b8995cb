package field_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestAccess(t *testing.T) {
	w := newWorld(t, "codex")
	w.Create("codex", "a")
	for _, header := range [][]string{
		{"Origin", "https://example.com"},
		{"Origin", "null"},
		{"Origin", "http://" + w.HubAddr},
		{"Host", "example.com"},
		{"Host", "localhost.example.com"},
		{"Host", "127.0.0.1.example.com:1029"},
	} {
		for _, route := range []string{"GET /v1/health", "GET /v1/events", "GET /nowhere", "POST /v1/sessions/a/send", "OPTIONS /v1/sessions/a/send", "POST /v1/shutdown"} {
			method, path, _ := strings.Cut(route, " ")
			if r := w.Request(method, path, `{"text":"hello"}`, header...); r.Status != http.StatusForbidden || r.Code != wire.Forbidden {
				t.Errorf("%s with %q: %+v", route, header, r)
			}
		}
	}
	for _, host := range []string{"localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"} {
		w.equal("status with Host "+host, w.Request(http.MethodGet, "/v1/sessions", "", "Host", host).Status, http.StatusOK)
	}
	w.wantPrompts("a")
}

// Each request has all the faults that rank below the one that it is refused for.
func TestRefusalsAndTheirOrder(t *testing.T) {
	w := newWorld(t, "codex", "cursor-agent")
	w.Create("codex", "codex")
	w.Create("shell", "shell")
	w.Create("cursor", "cursor")
	const hello, allow = `{"text":"hello"}`, `{"decision":"allow"}`
	large := strings.Repeat("{", 16<<10+1)
	for _, c := range []struct {
		route, body string
		status      int
		code        wire.Code
	}{
		{"GET nowhere", "", 404, ""},
		{"POST health", "", 405, ""},
		{"GET sessions/codex/input", "", 405, ""},
		{"GET sessions/none", "", 404, wire.UnknownSlug},
		{"GET sessions/none/messages?since=-1&limit=x", "", 400, wire.InvalidSince},
		{"GET sessions/none/messages?limit=x", "", 400, wire.InvalidLimit},
		{"GET sessions/none/messages", "", 404, wire.UnknownSlug},
		{"GET sessions/shell/messages", "", 200, ""},
		{"POST sessions/none/input", large, 413, wire.TooLarge},
		{"POST sessions/none/input", "{", 400, wire.InvalidJSON},
		{"POST sessions/none/input", `{"text":" \n"}`, 400, wire.EmptyText},
		{"POST sessions/none/input", `{"text":"\u001b"}`, 400, wire.UnsafeText},
		{"POST sessions/none/input", hello, 404, wire.UnknownSlug},
		{"POST sessions/shell/input", hello, 409, wire.NotAccepting},
		{"POST sessions/none/turn", large, 413, wire.TooLarge},
		{"POST sessions/none/turn", `{"text":1}`, 400, wire.InvalidJSON},
		{"POST sessions/none/turn", "{}", 400, wire.EmptyText},
		{"POST sessions/none/turn", hello, 404, wire.UnknownSlug},
		{"POST sessions/codex/turn", hello, 409, wire.NotSupported},
		{"POST sessions/none/interrupt", large, 413, wire.TooLarge},
		{"POST sessions/none/interrupt", "{", 404, wire.UnknownSlug},
		{"POST sessions/cursor/interrupt", "", 409, wire.NotSupported},
		{"POST sessions/none/approvals/-", large, 413, wire.TooLarge},
		{"POST sessions/none/approvals/-", "", 400, wire.InvalidJSON},
		{"POST sessions/none/approvals/-", `{"decision":"yes"}`, 400, wire.InvalidDecision},
		{"POST sessions/none/approvals/-", allow, 400, wire.InvalidApprovalID},
		{"POST sessions/none/approvals/pane-1", allow, 404, wire.UnknownSlug},
		{"POST sessions/codex/approvals/pane-1", allow, 409, wire.NotSupported},
		{"POST sessions/none/questions/q", `{"answers":[[]]}`, 400, wire.InvalidAnswers},
		{"POST sessions/codex/questions/q", `{"answers":[["a"]]}`, 409, wire.NotSupported},
		{"POST sessions/none/send", `{"text":"` + strings.Repeat("x", mebibyte+1) + `"}`, 413, wire.TooLarge},
		{"POST sessions/none/send", `{"text":"` + strings.Repeat("x", mebibyte) + `"}`, 404, wire.UnknownSlug},
		{"GET sessions/none/replies/x", "", 400, wire.InvalidReceipt},
		{"GET sessions/none/screen", "", 404, wire.UnknownSlug},
		{"POST sessions/none/keys", `{"keys":["Enter"]}`, 400, wire.InvalidKeys},
		{"POST sessions/none/keys", `{"keys":["two words"],"tag":"t"}`, 400, wire.InvalidKeys},
		{"POST sessions/none/keys", `{"keys":["Enter"],"tag":"t"}`, 404, wire.UnknownSlug},
		{"POST ingest/nano?slug=cursor&event=stop", "{}", 404, ""},
		{"POST ingest/cursor?slug=A", strings.Repeat(" ", 256<<10+1), 413, wire.TooLarge},
		{"POST ingest/cursor?slug=A", "{}", 400, wire.InvalidSlug},
		{"POST ingest/cursor?slug=none&event=a-b", "{}", 400, wire.InvalidEvent},
		{"POST ingest/cursor?slug=none&event=stop", "{}", 404, wire.UnknownSlug},
		{"POST ingest/cursor?slug=codex&event=stop", "{}", 409, wire.NotSupported},
		{"POST ingest/cursor?slug=cursor&event=stop", strings.Repeat("{", 256<<10), 202, ""},
		{"POST shutdown?pid=1", "", 409, wire.NotAccepting},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		if r := w.Request(method, "/v1/"+path, c.body); r.Status != c.status || r.Code != c.code {
			t.Errorf("%s %.30q: %+v; want %d %s", c.route, c.body, r, c.status, c.code)
		}
	}
	w.wantPrompts("codex")
}

func (w world) page(slug, query string) wire.Page {
	w.t.Helper()
	return rig.Fetch[wire.Page](w.World, "/v1/sessions/"+slug+"/messages?"+query)
}

func TestPaging(t *testing.T) {
	w := newWorld(t, "codex")
	w.Create("codex", "a")
	w.Must("send", "a", "hello", "--wait")
	start := w.page("a", "")
	w.equal("rows and truncated", []any{len(start.Messages), start.Truncated}, []any{2, false})

	path := rig.Fetch[wire.Diagnosis](w.World, "/v1/sessions/a/diagnosis").Source
	rollout, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	w.check(err)
	defer rollout.Close()
	for seq := 3; seq <= 600; seq++ {
		_, err := fmt.Fprintf(rollout, `{"type":"event_msg","payload":{"type":"agent_message","message":"row %d"}}`+"\n", seq)
		w.check(err)
	}
	w.AwaitSession("a", "to have the last row", func(s wire.Session) bool { return s.LastMessage == "row 600" })

	for query, want := range map[string]struct {
		first, rows int
		truncated   bool
	}{
		"": {101, 100, true}, "since=99&limit=1": {101, 1, true}, "since=100&limit=0": {101, 100, false},
		"since=100&limit=999": {101, 200, false}, "since=598": {599, 2, false}, "since=600": {0, 0, false}, "since=601": {0, 0, true},
	} {
		page := w.page("a", query)
		w.equal("rows, truncated and epoch for "+query, []any{len(page.Messages), page.Truncated, page.Epoch}, []any{want.rows, want.truncated, start.Epoch})
		for i, row := range page.Messages {
			w.equal("row", fmt.Sprint(row.Seq, " ", row.Text), fmt.Sprintf("%d row %[1]d", want.first+i))
		}
	}

	w.KillHub()
	w.Must("serve", "--detach")
	restarted := w.page("a", "").Epoch
	w.equal("a new hub keeps the epoch", restarted == start.Epoch, false)
	w.check(rollout.Truncate(0))
	w.Must("send", "a", "afresh", "--wait")
	w.equal("the feed of a truncated transcript", w.Feed("a"), []string{"user/text: afresh", "assistant/text: heard: afresh"})
	w.equal("it keeps the epoch", w.page("a", "").Epoch == restarted, false)
}

func TestEventStreamOpensAndBeats(t *testing.T) {
	w := newWorld(t)
	w.Setenv("SHED_RC_HUB_HEARTBEAT_MS", "20")
	w.Must("serve", "--detach")
	client := http.Client{Timeout: rig.Patience, Transport: &http.Transport{}}
	response, err := client.Get("http://" + w.HubAddr + "/v1/events")
	w.check(err)
	defer response.Body.Close()
	w.equal("content type", response.Header.Get("Content-Type"), "text/event-stream")
	lines := bufio.NewScanner(response.Body)
	for _, want := range []string{": ok", "", ": heartbeat", "", ": heartbeat"} {
		lines.Scan()
		w.equal("line", lines.Text(), want)
	}
}

func TestEventsOfASessionsLife(t *testing.T) {
	for _, mode := range []string{"events", "poll"} {
		t.Run(mode, func(t *testing.T) {
			w := newWorld(t, "codex")
			w.Setenv("SHED_RC_HUB_WATCH", mode)
			w.Must("serve", "--detach")
			w.equal("the hub polls", w.health().Watch == "poll", mode == "poll" || runtime.GOOS != "linux")
			events, seen := w.Subscribe(), 0
			next := func(name, part string) {
				t.Helper()
				rig.Eventually(t, name+" with "+part, func() error {
					rest := events()[seen:]
					i := slices.IndexFunc(rest, func(e rig.Event) bool { return e.Name == name && strings.Contains(e.Data, part) })
					if i < 0 {
						return fmt.Errorf("there are only %q", rest)
					}
					w.contains(rest[i].Data, `{"shed":"","slug":"a",`)
					seen += i + 1
					return nil
				})
			}
			// No command tells the hub of anything here: it has to notice.
			w.Tmux("new-session", "-d", "-s", "rc-a", "-e", "SHED_RC_V=2", "-e", "SHED_RC_KIND=codex", "-e", "HOME="+w.Home, "codex")
			next(wire.EventSession, `"kind":"codex"`)
			next(wire.EventActivity, `"activity":"needs_input"`)
			w.Paste("a", "hold")
			w.Press("a", "Enter")
			before := seen
			next(wire.EventMessage, `"seq":1`)
			seen = before // The title may tell of the turn before its record does.
			next(wire.EventActivity, `"activity":"working"`)
			w.Press("a", "x")
			next(wire.EventTurn, `"status":"interrupted"`)
			next(wire.EventActivity, `"activity":"needs_input"`)
			w.Tmux("kill-session", "-t", "=rc-a")
			next(wire.EventSession, `"session":null`)
			w.equal("the session's route", w.Get("/v1/sessions/a").Code, wire.UnknownSlug)
		})
	}
}

func TestSlugUsedAgainStartsAFreshFeed(t *testing.T) {
	w := newWorld(t, "codex")
	w.exits(w.kickOff("codex", "again", "first life"), 0)
	w.AwaitRow("again", "assistant/text: heard: first life")
	epoch := w.page("again", "").Epoch
	w.Must("kill", "again")
	w.exits(w.kickOff("codex", "again", "second life"), 0)
	w.equal("feed", w.AwaitRow("again", "assistant/text: heard: second life"), []string{"user/text: second life", "assistant/text: heard: second life"})
	w.equal("the epoch is the same", w.page("again", "").Epoch == epoch, false)
}
