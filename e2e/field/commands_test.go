package field_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestStatusPutsThoseWhoNeedYouFirst(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.contains(w.Must("status"), "No sessions")
	w.equal("no sessions as JSON", w.Must("status", "--json"), `{"sessions":[]}`+"\n")
	w.exits(w.kickOff("shell", "a-idle", "PS1='no known prompt '"), 0)
	w.exits(w.kickOff("cursor", "b-working", "hold"), 0)
	w.Create("cursor", "c-waiting")
	w.kickOff("cursor", "d-dead", "crash") // its outcome is a race with the exit
	w.exits(w.kickOff("cursor", "e-asking", "ask  Delete this file?\n  → Delete (y)\n    Keep (n)"), 0)
	w.hook("c-waiting", "afterAgentResponse", `{"text":"\u001b[31mred\u001b]0;title\u0007\nand \u009b2Jmore"}`)
	w.Tmux("set-environment", "-t", "=rc-a-idle", "SHED_RC_DISPLAY_NAME", "\x1b[2Jname")
	w.AwaitSession("d-dead", "to be dead", func(s wire.Session) bool { return s.State == wire.Dead })
	for slug, activity := range map[string]wire.Activity{"a-idle": wire.Idle, "b-working": wire.Working, "c-waiting": wire.NeedsInput, "e-asking": wire.NeedsApproval} {
		w.AwaitActivity(slug, activity)
	}

	order := []string{"e-asking", "d-dead", "c-waiting", "b-working", "a-idle"}
	w.equal("--json", slugsOf(rig.Decode[wire.Sessions](w.World, w.Must("status", "--json")).Sessions), order)
	table := w.Must("status")
	var column []string
	for line := range strings.Lines(table) {
		column = append(column, strings.Fields(line)[0])
	}
	w.equal("the first column", column, append([]string{"SLUG"}, order...))
	w.contains(table, "Delete this file?", "red and")
	for _, output := range []string{table, w.Must("logs", "c-waiting")} {
		if strings.ContainsAny(output, "\x1b\a\u009b") {
			t.Errorf("escape codes in %q", output)
		}
	}
}

func TestStatusWatch(t *testing.T) {
	w := newWorld(t)
	w.start("lines", "status", "--watch", "--json")
	w.awaitFile("lines", `{"sessions":[]}`)
	w.Tmux("new-session", "-d", "-s", "viewer", rig.Binary(t), "status", "--watch")
	shows := func(text string) {
		t.Helper()
		w.await("the terminal to show "+text, func() bool { return strings.Contains(w.Tmux("capture-pane", "-p", "-e", "-t", "=viewer:"), text) })
	}
	shows("No sessions")
	w.Create("shell", "a")
	shows("\x1b[32mneeds_input")
	w.awaitFile("lines", `"activity":"needs_input"`)
	w.KillHub() // a watcher starts another
	w.Tmux("rename-session", "-t", "=rc-a", "rc-renamed")
	shows("renamed")
	w.awaitFile("lines", `"slug":"renamed"`)
}

func TestWait(t *testing.T) {
	w := newWorld(t, "codex")
	w.exits(w.kickOff("codex", "a", "hold"), 0)
	w.equal("--until", w.Must("wait", "a", "--until", "idle", "--until", "working"), "working\n")
	w.equal("stdout", w.exits(w.Run("wait", "a", "--timeout", "300ms"), 124, "timed out").Stdout, "")
	waiting := w.start("waited", "wait", "--slug", "a", "--json")
	w.Press("a", "x")
	w.check(waiting.Wait())
	w.equal("activity", w.sessionIn(w.read("waited")).Activity, wire.NeedsInput)
}

func TestSendWaitToAShell(t *testing.T) {
	w := newWorld(t)
	w.Create("shell", "a")
	for _, c := range []struct{ command, output string }{
		{"echo one; echo two", "one\ntwo\n"},
		{"echo one; echo two", "one\ntwo\n"},
		{"true", ""},
		{"cd /", ""},
		{"cd", ""},
		{"sleep 0.5; echo late", "late\n"},
		{`printf '\033[31mred\033[m'`, "red\n"},
		// The prompt no longer starts its row, and bash garbles the echo.
		{"printf 'a rather long row of output'", "a rather long row of output\n"},
		{"printf abc", "abc\n"},
		{"echo one; echo two", "one\ntwo\n"},
		{"printf abc", "abc\n"},
		{"for i in 1 2\ndo echo $i\ndone", "1\n2\n"},
		{"echo " + strings.Repeat("wide", 50), strings.Repeat("wide", 50) + "\n"},
		{"yes | head -100", strings.Repeat("y\n", 100)},
	} {
		w.equal(c.command, w.Must("send", "a", c.command, "--wait", "--timeout", "30s"), c.output)
	}
	w.equal("from stdin, as JSON", w.RunStdin("echo hi\n", "send", "a", "--wait", "--json").Stdout, `{"status":"completed","text":"hi"}`+"\n")
	w.exits(w.Run("send", "a", "cat", "--wait", "--timeout", "500ms"), 124, "carries on")
	w.Create("shell", "b")
	w.exits(w.Run("send", "b", "exit", "--wait"), 1, "has ended")
}

func TestAttach(t *testing.T) {
	w := newWorld(t)
	w.Create("shell", "a")
	w.Create("shell", "b")
	// The person's terminal is a pane too, which attach is not told.
	w.Tmux("new-session", "-d", "-s", "terminal", "env", "-u", "TMUX", rig.Binary(t), "attach", "a")
	clientsAre := func(want string) {
		t.Helper()
		w.await("one client, on "+want, func() bool { return w.Tmux("list-clients", "-F", "#{client_session}") == want })
	}
	clientsAre("rc-a")
	w.Tmux("send-keys", "-t", "=terminal:", rig.Binary(t)+" attach b", "Enter")
	clientsAre("rc-b")
	w.equal("a reply with a person attached", w.Must("send", "b", "echo hi", "--wait"), "hi\n")
}

func TestDoctorWithoutAnAgent(t *testing.T) {
	w := newWorld(t)
	w.contains(w.Must("doctor"), "warning", "only --kind shell")
}

func TestDoctor(t *testing.T) {
	w := newWorld(t, "codex")
	w.WriteFile(".config/shed-rc/notify", "not executable")
	w.contains(w.Must("doctor"), "tmux 3.", "1.2.3; tested with", "not installed (npm install", w.HubAddr, "watch mode", "chmod +x")
	w.shell("a")
	w.contains(w.Must("doctor", "a"), "from the prompt on the screen", "from a still screen with a prompt", "only the screen")
	w.Create("codex", "b")
	w.Must("send", "b", "hello", "--wait")
	report := gjson.Parse(w.Must("doctor", "b", "--json"))
	w.equal("tmux", report.Get(`findings.#(subject=="tmux").level`).Str, "ok")
	w.contains(w.read(report.Get("session.source").Str), "heard: hello")
}

func (w world) screen(slug string) wire.Screen {
	w.t.Helper()
	return rig.Fetch[wire.Screen](w.World, "/v1/sessions/"+slug+"/screen")
}

func (w world) press(slug, tag string, keys ...string) rig.Response {
	w.t.Helper()
	return w.Post("/v1/sessions/"+slug+"/keys", wire.KeysRequest{Keys: keys, Tag: tag})
}

func TestScreenAndKeys(t *testing.T) {
	w := newWorld(t)
	w.exits(w.kickOff("shell", "asker", `clear; printf '\033[31mName\033[m? '; head -1 > answer`), 0)
	w.AwaitScreen("asker", "Name?")
	seen := w.screen("asker")
	w.equal("the screen", seen.Text, "Name?")
	w.contains(seen.Styled, "\x1b[31mName")
	w.equal("the tag of a still screen", w.screen("asker").Tag, seen.Tag)

	w.equal("keys", w.press("asker", seen.Tag, "é", ";", "Space", "x", "BSpace").Status, http.StatusOK)
	w.AwaitScreen("asker", "é;")
	stale := w.press("asker", seen.Tag, "!")
	w.equal("a stale tag", []any{stale.Status, stale.Code}, []any{http.StatusConflict, wire.ScreenChanged})
	w.await("a fresh tag to be taken", func() bool { return w.press("asker", w.screen("asker").Tag, "Enter").Status == http.StatusOK })
	w.equal("the answer", w.awaitFile("answer", "\n"), "é; \n")
}

func TestSlowNotifyProgramDelaysNothing(t *testing.T) {
	w := newWorld(t, "codex")
	w.WriteFile(".config/shed-rc/notify", "#!/bin/sh\ncat >> \"$HOME/notices\"\nexec sleep 600\n")
	w.Create("codex", "a")
	for _, text := range []string{"one", "two", "three"} {
		// The hub gives up on a notify program after 30 s.
		w.equal("reply", w.Must("send", "a", text, "--wait", "--timeout", "20s"), "heard: "+text+"\n")
		w.awaitFile("notices", "heard: "+text)
	}
	w.Paste("a", "crash")
	w.Press("a", "Enter")
	w.equal("reasons", gjson.Get(w.awaitFile("notices", "out of cheese"), "..#.reason").Raw, `["turn_over","turn_over","turn_over","dead"]`)
	if log := w.read(".shed-rc-hub/hub.log"); strings.Contains(log, "notify") {
		t.Errorf("a notify program ended before the test did:\n%s", log)
	}
}

func TestANoticeOutlastsItsHub(t *testing.T) {
	w := newWorld(t, "codex")
	w.WriteFile(".config/shed-rc/notify", "#!/bin/sh\necho begun > \"$HOME/notices\"\nsleep 4\necho sent >> \"$HOME/notices\"\n")
	w.Create("codex", "a")
	w.Must("send", "a", "one")
	w.awaitFile("notices", "begun")
	w.Must("serve", "--stop")
	w.awaitFile("notices", "sent")
}

func TestShellRepliesPastTheUsual(t *testing.T) {
	w := newWorld(t)
	w.shell("a")
	w.equal("with a final newline", w.Must("send", "a", "echo one\n", "--wait"), "one\n")
	w.exits(w.Run("send", "a", "seq 5000", "--wait"), 0, "may be missing")
	w.Must("send", "a", "PS1='inner$ ' sh", "--wait")
	w.equal("in another shell", w.Must("send", "a", "echo two", "--wait"), "two\n")
	w.Must("send", "a", "exit", "--wait")
	w.equal("back again", w.Must("send", "a", "echo three", "--wait"), "three\n")
}

func TestCtrlCStopsAFlood(t *testing.T) {
	w := newWorld(t)
	w.shell("a")
	stale := w.screen("a").Tag
	w.Must("send", "a", "seq 1000000000")
	w.await("the flood", func() bool { return regexp.MustCompile(`(?m)^\d+$`).MatchString(w.Screen("a")) })
	w.equal("status", w.press("a", stale, "C-c").Status, http.StatusOK)
	w.AwaitActivity("a", wire.NeedsInput)
}
