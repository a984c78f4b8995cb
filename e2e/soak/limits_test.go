package soak

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// The limits in this file are those of the docs, and so not the product's constants.
const kibibyte, mebibyte = 1 << 10, 1 << 20

type object = map[string]any

func filler(size int) string { return strings.Repeat("x", size) }

// exits checks an exit code, and that stdout or stderr has a text.
func (w world) exits(result rig.Result, code int, said string) {
	w.t.Helper()
	w.require(result.Code == code && strings.Contains(result.Stdout+result.Stderr, said),
		"got exit code %d, %.300q and %.300q; want %d and %.300q", result.Code, result.Stdout, result.Stderr, code, said)
}

func TestLimitsOfCreate(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	slug, label, plan := filler(32), strings.Repeat(`"é;`, kibibyte), filler(mebibyte)
	args := []string{"create", "--kind", "codex", "--slug", slug, "--plan-stdin", "--wait"}
	for _, flag := range []string{"--name", "--created-by", "--target"} {
		w.exits(w.Run("create", "--kind", "codex", "--slug", slug, flag, label+"x"), 2, "at most 4096 bytes")
		args = append(args, flag, label)
	}
	w.succeeded(w.RunStdin(plan, args...))
	w.require(read(w.Home+"/.shed-plans/plan-"+slug+".md") == plan, "the plan is not whole")
	for _, field := range []string{"display_name", "created_by", "target_label"} {
		got := gjson.Get(w.Must("probe", slug), field).Str
		w.require(got == label, "%s has %d bytes: %.40q", field, len(got), got)
	}
}

// A request within a route's limit gets as far as the search for its session.
func TestLimitsOfBodies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Must("serve", "--detach")
	gateway := w.StartGateway().Client(w.World)
	expect := func(route string, r rig.Response, status int, said string) {
		t.Helper()
		w.require(r.Status == status && strings.Contains(r.Body, said), "%s: %d %.300s; want %d and %q", route, r.Status, r.Body, status, said)
	}
	keys := func(count int) string { return `{"tag":"t","keys":["a"` + strings.Repeat(`,"a"`, count-1) + "]}" }
	for _, c := range []struct {
		route, body string
		limit       int
	}{
		{"sessions/none/input", `{"text":"a"}`, 16 * kibibyte},
		{"sessions/none/turn", `{"text":"a"}`, 16 * kibibyte},
		{"sessions/none/interrupt", "{}", 16 * kibibyte},
		{"sessions/none/approvals/a", `{"decision":"deny"}`, 16 * kibibyte},
		{"sessions/none/questions/a", `{"answers":[["a"]]}`, 16 * kibibyte},
		{"sessions/none/keys", keys(32), 16 * kibibyte},
		// JSON can take six bytes for each one of text.
		{"sessions/none/send", `{"text":"` + strings.Repeat(`\u003c`, mebibyte) + `"}`, 6*mebibyte + 16*kibibyte},
		{"ingest/claude?slug=none&event=Stop", "{}", 8 * mebibyte},
	} {
		clients := map[string]rig.Client{"/v1/": w.Client}
		if strings.HasPrefix(c.route, "sessions/") {
			clients["/api/sheds/local/rc/v1/"] = gateway
		}
		most := c.body + strings.Repeat(" ", c.limit-len(c.body))
		for prefix, client := range clients {
			path := prefix + c.route
			expect(path, client.Request(http.MethodPost, path, most), http.StatusNotFound, "unknown_slug")
			expect(path, client.Request(http.MethodPost, path, most+" "), http.StatusRequestEntityTooLarge, fmt.Sprint("limit of ", c.limit))
		}
	}
	expect("keys", w.Request(http.MethodPost, "/v1/sessions/none/keys", keys(33)), http.StatusBadRequest, "1 to 32 keys")
	expect("create", gateway.Post("/api/sheds/local/sessions", object{"kind": "codex", "prompt": filler(mebibyte + 1)}), http.StatusBadRequest, "limit of 1 MiB")
}

// say ends a turn in a session's transcript, after these messages of the agent's.
func (w world) say(slug string, messages ...string) {
	w.t.Helper()
	var records bytes.Buffer
	for _, message := range messages {
		fmt.Fprintf(&records, `{"type":"event_msg","payload":{"type":"agent_message","message":%s}}`+"\n", web.Encode(message))
	}
	records.WriteString(`{"type":"event_msg","payload":{"type":"task_complete"}}` + "\n")
	rollout, err := os.OpenFile(rig.Fetch[wire.Diagnosis](w.World, "/v1/sessions/"+slug+"/diagnosis").Source, os.O_WRONLY|os.O_APPEND, 0)
	w.check(err)
	defer rollout.Close()
	_, err = records.WriteTo(rollout)
	w.check(err)
}

// sendUntil waits for a message's turn to have a status, and returns the path of its reply.
func (w world) sendUntil(slug, text, status string) (path string) {
	w.t.Helper()
	sent := w.Post("/v1/sessions/"+slug+"/send", wire.TextRequest{Text: text})
	w.require(sent.Status == http.StatusOK, "sending %q: %s", text, sent.Body)
	path = "/v1/sessions/" + slug + "/replies/" + rig.Decode[wire.Sent](w.World, sent.Body).Receipt
	w.awaitReply(path, status)
	return path
}

func (w world) awaitReply(path, status string) (text string) {
	w.t.Helper()
	w.await("a reply that is "+status, func() bool {
		reply := rig.Fetch[wire.Reply](w.World, path)
		text = reply.Text
		return string(reply.Status) == status
	})
	return text
}

func TestLimitsOfReplies(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for slug, c := range map[string]struct{ said, want string }{
		"whole": {filler(mebibyte), filler(mebibyte)},
		"cut":   {filler(mebibyte + 1), filler(mebibyte) + "…[truncated]"},
	} {
		w.Create("codex", slug)
		reply := w.sendUntil(slug, "hold", "running")
		w.say(slug, c.said)
		got := w.awaitReply(reply, "completed")
		w.require(got == c.want, "a reply of %d bytes came as %d", len(c.said), len(got))
	}
	w.Create("codex", "a")
	oldest := w.sendUntil("a", "first", "completed")
	for i := range 31 {
		w.converse("a", fmt.Sprint("turn ", i))
	}
	w.require(w.awaitReply(oldest, "completed") == "heard: first", "the receipt gives another turn's reply")
	w.converse("a", "one too many")
	w.awaitReply(oldest, "expired")
	w.KillHub()
	w.Must("serve", "--detach")
	w.awaitReply(oldest, "expired")
}

func TestLimitsOfAFeed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Create("codex", "a")
	w.converse("a", "hello")
	for _, c := range []struct {
		size, said, kept int
		end              string
	}{
		{10, 5000, 500, "x"},
		{8 * kibibyte, sized(130, 1280), 128, "x"},
		{8*kibibyte + 1, sized(130, 1280), 127, "x…[truncated]"},
	} {
		var messages []string
		for i := range c.said {
			messages = append(messages, (fmt.Sprintf("%d.%d", c.size, i) + filler(c.size))[:c.size])
		}
		w.say("a", messages...)
		preview := messages[c.said-1][:min(c.size, 200)]
		w.AwaitSession("a", "to have read it all", func(s wire.Session) bool { return s.LastMessage == preview })
		page := func(query string) wire.Page { return rig.Fetch[wire.Page](w.World, "/v1/sessions/a/messages?"+query) }
		rows := page("").Messages
		w.require(len(rows) == 100, "a page has %d rows by default", len(rows))
		for more := rows; len(more) > 0; rows = append(rows, more...) {
			more = page(fmt.Sprint("limit=201&since=", rows[len(rows)-1].Seq)).Messages
			w.require(len(more) <= 200, "a page has %d rows", len(more))
		}
		w.require(len(rows) == c.kept && page("since=1").Truncated, "of %d rows of %d bytes, %d are kept", c.said, c.size, len(rows))
		for i, row := range rows {
			want := messages[c.said-c.kept+i][:min(c.size, 8*kibibyte)-1] + c.end
			w.require(row.Text == want, "row %d has %d bytes: %.20q; want %d: %.20q", i, len(row.Text), row.Text, len(want), want)
		}
	}
}

func TestLimitOfSubscribers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.serveUnder("ulimit -n 128")
	for range 128 / 4 {
		w.subscribe()
	}
	refusal := w.Get("/v1/events")
	w.require(refusal.Code == wire.NotAccepting && strings.Contains(refusal.Body, "ulimit -n"), "one too many: %+v", refusal)
	w.hubPID()
}

func TestLimitOfTheHubsLog(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, mark := range []string{"a", "b"} {
		old := strings.Repeat(mark, mebibyte-1) + "\n"
		path := w.WriteFile(".shed-rc-hub/hub.log", old)
		w.Must("serve", "--detach")
		w.await("a new log, and only the one before it", func() bool {
			older, _ := filepath.Glob(filepath.Dir(path) + "/hub-*.log")
			return len(older) == 1 && read(older[0]) == old && strings.Contains(read(path), "is listening")
		})
		w.Must("serve", "--stop")
		w.awaitNoProcess()
	}
}

func TestLimitsOfNotices(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fake("cursor-agent")
	w.WriteFile(".config/shed-rc/notify", "#!/bin/sh\nexec tail -f "+w.WriteFile("stuck", "")+"\n")
	w.Create("cursor", "a")
	turns := func(count int) {
		for range count {
			for _, event := range []string{"beforeSubmitPrompt", "stop"} {
				r := w.Post("/v1/ingest/cursor?slug=a&event="+event, object{"prompt": "hello"})
				w.require(r.Status == http.StatusAccepted, "%s: %s", event, r.Body)
			}
		}
	}
	// Turns that end within a millisecond share a notice, so the waits add more.
	turns(sized(40, 1024))
	if *full {
		w.await("a notice to be dropped", func() bool {
			turns(16)
			return strings.Contains(read(w.Home+"/.shed-rc-hub/hub.log"), "dropped a notice, as 1024 are waiting")
		})
	}
	w.await("16 programs to run", func() bool { turns(1); return len(w.Processes(w.Home+"/stuck")) == 16 })
	w.Must("serve", "--stop")
	w.await("them to end with the hub", func() bool { return len(w.Processes(w.Home+"/stuck")) == 0 })
}

func TestLimitsOfShunt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	far, _ := w.withShunt()
	shunt := func(args ...string) rig.Result { return w.Exec("", "shunt", args...) }

	w.WriteFile(".config/shunt/target.s", "web\n")
	for size, said := range map[int]string{60_000: "", 60_001: "nothing was run: a routed command may have about 60000 bytes"} {
		name := fmt.Sprint(size)
		text := filler(size - len("echo >"+name))
		call := web.Encode(object{"session_id": "s", "tool_name": "Bash", "tool_input": object{"command": "echo " + text + ">" + name}})
		rewritten := gjson.Get(w.succeeded(w.Exec(string(call), "shunt", "hook")), "hookSpecificOutput.updatedInput.command").Str
		w.exits(w.Exec("", "bash", "-c", rewritten), 0, said)
		there, here := read(far.Home+"/"+name), read(w.Home+"/"+name)
		w.require((there == text+"\n") == (said == "") && here == "", "a command of %d bytes wrote %d there and %d here", size, len(there), len(here))
	}

	for _, command := range []string{"run", "bg"} {
		w.exits(shunt(command, "@web", "echo", filler(70_000), filler(70_000)), 1, "over the limit of 128000")
	}
	w.succeeded(shunt("bg", "@web", "seq 600", "--name", "long"))
	w.await("a job's last 60 lines", func() bool { return strings.HasPrefix(shunt("bg", "@web", "--status", "shunt-long").Stdout, "541\n") })

	w.WriteFile(".config/shunt/audit.log", strings.Repeat("2027-01-01T00:00:00 sid=s host=web :: true\n", 500))
	w.require(strings.Count(w.succeeded(shunt("log")), "\n") == 50, "log does not print 50 records")

	file := far.WriteFile("file", "old"+filler(997))
	w.Setenv("SHUNT_EDIT_MAX_BYTES", "999")
	w.exits(shunt("edit", "@web", file, "old", "bad"), 1, "raise SHUNT_EDIT_MAX_BYTES")
	w.exits(w.Exec(`{"old": "old", "new": "`+filler(2000)+`"}`, "shunt", "edit", "@web", file, "--stdin"), 1, "stdin is over the limit of 1998")
	w.Setenv("SHUNT_EDIT_MAX_BYTES", "1000")
	w.succeeded(shunt("edit", "@web", file, "old", "new"))
	w.require(read(file) == "new"+filler(997), "the file has %.20q", read(file))
}

func TestLimitsOfTools(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	far, _ := w.withShunt()
	for i := range 1001 {
		far.WriteFile(fmt.Sprint("many/", i), "needle\n")
	}
	far.WriteFile("most", filler(50*kibibyte))
	far.WriteFile("more", filler(50*kibibyte+1))
	picture := func(width, height int) object {
		var data bytes.Buffer
		w.check(png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))))
		return object{"path": far.WriteFile(fmt.Sprint(width, ".png"), data.String())}
	}
	type call struct {
		tool string
		args object
		// said is part of the result, in which "!" starts an error and "$" is the end.
		said string
	}
	calls := []call{
		{"ls", object{"path": "many"}, "[500 entries limit reached. Use limit="},
		{"find", object{"path": "many", "pattern": "*"}, "[1000 results limit reached. Use limit="},
		{"grep", object{"path": "many", "pattern": "needle"}, "[100 matches limit reached. Use limit="},
		{"read", object{"path": "most"}, filler(50*kibibyte) + "$"},
		{"read", object{"path": "more"}, "exceeds 50.0KB limit. Use bash"},
		{"bash", object{"command": "seq 2000"}, "\n2000\n$"},
		{"bash", object{"command": "seq 2001"}, "[Showing lines 2-2001 of 2001. Full output: "},
		{"bash", object{"command": "cat more"}, "[Showing the last 50.0KB of line 1. Full output: "},
		{"bash", object{"command": "#" + filler(127_999)}, "(no output)"},
		{"bash", object{"command": "#" + filler(128_000)}, "!the command has 128001 bytes"},
		{"bash", object{"command": `tr x '\351' <more`}, "\ufffd\n\n[Showing the last 50.0KB of line 1"},
		{"bash", object{"command": `tr x '\351' <most`}, "\ufffd\n\n[Showing the last 50.0KB of line 1. Full output: /"},
		{"read", object{"path": far.WriteFile("latin", strings.Repeat(strings.Repeat("\xff", 99)+"\n", 500))}, "[Showing lines 1-171 of 500 (50.0KB limit)"},
		{"read", picture(2000, 10), "[image/png]$"},
		{"read", picture(2001, 10), "converted from a png of 2001x10"},
	}
	if *full {
		calls = append(calls,
			call{"read", picture(8193, 8192), "over the limit of 64 million; make a smaller copy"},
			call{"write", object{"path": "large", "content": filler(64 * mebibyte)}, "Successfully wrote"},
			call{"write", object{"path": "large", "content": filler(64*mebibyte + 1)}, "!the file has 67108865 bytes, over the limit"},
			call{"bash", object{"command": "wc -c <large"}, "67108864\n$"},
			call{"bash", object{"command": "head -c 1073741825 /dev/zero"}, "it is over 1 GiB"})
	}
	server := &mcp.CommandTransport{Command: w.Command("shunt", "mcp", "--ssh-host", "web")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), server, nil)
	w.check(err)
	defer session.Close()
	for _, c := range calls {
		r, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.tool, Arguments: c.args})
		w.check(err)
		got := map[bool]string{true: "!"}[r.IsError] + r.Content[0].(*mcp.TextContent).Text + "$"
		if !strings.Contains(got, c.said) {
			t.Errorf("%s %.60v: ends in %q; want %.100q", c.tool, c.args, got[max(0, len(got)-200):], c.said)
		}
	}
}

// A file works as a clean one does, or is left alone with the reason.
func TestFilesAsEditorsSaveThem(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fake("cursor-agent")
	w.fake("claude")
	w.Install("shunt", rig.Shunt(t))
	w.Setenv("SHED_RC_NO_HUB", "1")
	forms := func(text string) map[string]string {
		var wide []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		return map[string]string{
			"crlf": strings.ReplaceAll(text, "\n", "\r\n"), "bom": "\ufeff" + text,
			"blank": "\n" + strings.ReplaceAll(text, "\n", "\n\n"), "utf16": string(wide),
		}
	}
	const reason = "save it as UTF-8"
	for _, flag := range []string{"--prompt-stdin", "--plan-stdin"} {
		w.exits(w.RunStdin(forms("one\ntwo\n")["utf16"], "create", "--kind", "codex", flag), 2, reason)
	}
	for _, c := range []struct{ name, text, command string }{
		{".config/shunt/hosts", "web ssh far\n", "shunt hosts"},
		{".config/shunt/shunt.toml", "[hosts]\nweb = \"far\"\n", "shunt hosts"},
		{".cursor/hooks.json", "{\n  \"version\": 1,\n  \"mine\": 2\n}\n", rig.Binary(t) + " create --kind cursor"},
		{".claude.json", "{\n  \"mine\": 2\n}\n", rig.Binary(t) + " create --kind claude-live"},
	} {
		use := func(text string) (result rig.Result, outcome string) {
			path, argv := w.WriteFile(c.name, text), strings.Fields(c.command)
			if result = w.Exec("", argv[0], argv[1:]...); argv[0] == "shunt" {
				return result, result.Stdout
			}
			return result, gjson.Get(strings.TrimPrefix(read(path), "\ufeff"), "@ugly").Raw
		}
		_, clean := use(c.text)
		for form, text := range forms(c.text) {
			result, outcome := use(text)
			if form == "utf16" {
				w.require(strings.Contains(result.Stderr, reason) && read(w.Home+"/"+c.name) == text, "%s as UTF-16: %+v", c.name, result)
			} else {
				w.require(result.Code == 0 && clean != "" && outcome == clean, "%s as %s: %+v gave %q; want %q", c.name, form, result, outcome, clean)
			}
		}
	}
}
