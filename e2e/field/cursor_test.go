package field_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

const hookScript = ".shed-rc-hub/cursor-hook.sh"

// hook runs the hook script as a session's cursor would. It must print nothing
// and exit 0, since cursor takes anything else as a verdict.
func (w world) hook(slug, event, payload string) {
	w.t.Helper()
	cmd := w.Command(filepath.Join(w.Home, hookScript), event)
	cmd.Env, cmd.Stdin = append(cmd.Env, "SHED_RC_SLUG="+slug), strings.NewReader(payload)
	began := time.Now()
	output, err := cmd.CombinedOutput()
	if took := time.Since(began); err != nil || len(output) > 0 || took > 5*time.Second {
		w.t.Fatalf("the %s hook took %v: %v: %s", event, took, err, output)
	}
}

func (w world) pin(slug string) string {
	return w.Tmux("display-message", "-p", "-t", rig.Target(slug), "#{SHED_RC_AGENT_SESSION}")
}

func TestCursorFeed(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	// A hook that heeded these would reach no hub.
	for _, name := range []string{"http_proxy", "HTTP_PROXY", "ALL_PROXY"} {
		w.Setenv(name, "http://"+rig.FreeAddr(t))
	}
	w.exits(w.kickOff("cursor", "a", "tools", "--skip"), 0)
	w.equal("arguments", w.recorded("a", fakeagent.Args), []string{"--trust", "--force"})
	w.equal("feed", w.AwaitRow("a", "assistant/text: heard: tools"), []string{
		"system/status: session started", "user/text: tools",
		"tool/tool_use: make", "tool/tool_result: built",
		"tool/tool_use: main.go", "tool/tool_result: main.go (2 edits)",
		`tool/tool_use: {"pattern":"("}`, "system/status: Grep failed: bad pattern",
		"assistant/text: heard: tools",
	})
	w.equal("last message", w.AwaitActivity("a", wire.NeedsInput).LastMessage, "heard: tools")
	w.equal("reply", w.Must("send", "a", "!again", "--wait"), "heard: !again\n")
	w.contains(w.Must("logs", "a"), "Shell: make", "heard: !again")
	w.equal("hook faults", w.recorded("a", fakeagent.HookFaults), []string{})
}

func TestCursorLosesNoFirstEvent(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.Setenv("SHED_RC_HUB_WATCH", "poll") // the slowest way for a hub to learn of a session
	slugs := []string{"a", "b", "c", "d"}
	for _, slug := range slugs {
		w.Must("create", "--kind", "cursor", "--slug", slug)
	}
	for _, slug := range slugs {
		w.equal("feed", w.AwaitRow(slug, "system/status: session started"), []string{"system/status: session started"})
	}
}

func TestCursorInputIsGated(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.Create("cursor", "a")
	input := func(text string) rig.Response { return w.Post("/v1/sessions/a/input", wire.TextRequest{Text: text}) }
	w.AwaitActivity("a", wire.NeedsInput)
	w.equal("at the prompt", input("hold").Status, http.StatusOK)
	w.AwaitRow("a", "user/text: hold")
	w.equal("in a turn", input("more").Code, wire.NotAccepting)
	w.AwaitScreen("a", "ctrl+c to stop")
	w.exits(w.Run("send", "a", "more"), 2, "in a turn")
	w.Press("a", "x")
	w.AwaitRow("a", "system/status: turn interrupted")
	w.AwaitActivity("a", wire.NeedsInput)
	w.Paste("a", "half a thou")
	w.AwaitScreen("a", "half a thou")
	w.equal("over a draft", input("more").Code, wire.NotAccepting)
	w.wantPrompts("a", "hold")
	w.equal("keys", w.recorded("a", fakeagent.Answers), []string{"x"})
}

func TestCursorFollowsANewChat(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.Create("cursor", "a")
	w.await("a pin", func() bool { return w.pin("a") != "" })
	first, second := w.pin("a"), "11111111-2222-4333-8444-555555555555"
	w.Tmux("new-window", "-d", "-t", rig.Target("a"), `echo '{"prompt":"another window"}' | ~/`+hookScript+` beforeSubmitPrompt; echo ran >~/hooked`)
	w.awaitFile("hooked", "ran")
	w.hook("a", "beforeSubmitPrompt", `{"session_id":"`+second+`","prompt":"new chat"}`)
	w.hook("a", "sessionEnd", `{"session_id":"`+first+`","reason":"late"}`)
	w.hook("a", "afterAgentResponse", `{"session_id":"not a UUID; kill-server","text":"still here"}`)
	w.hook("a", "sessionEnd", `{"session_id":"`+second+`","reason":"user_close"}`)
	w.equal("feed", w.AwaitRow("a", "system/status: session ended: user_close"), []string{
		"system/status: session started", "system/status: switched to another conversation",
		"user/text: new chat", "assistant/text: still here", "system/status: session ended: user_close",
	})
	w.await("the new pin", func() bool { return w.pin("a") == second })
}

func TestCursorApprovalDialogs(t *testing.T) {
	const rest = "|Add Shell(a), Shell(b) to allowlist? (tab)|Run Everything (shift+tab)|Skip & tell the agent what to do instead (esc or n)"
	// Each is a headline, perhaps a reason, and after the colon its rows.
	dialogs := []string{
		"Run this command?|Not in allowlist, make::Run (once) (y)" + rest,
		"Run this command?|Hook requested approval: careful::Run (once) (y)|Run in Sandbox (shift+tab)",
		"Run this command outside the sandbox?::Run outside sandbox (once) (y)|Checking Run Everything availability (loading)",
		"Run this MCP tool?::Run (once) (y)|Allowlist MCP Tool (tab)|Reject & propose changes|Skip (esc or n)",
		"Delete this file?::Delete (y)|Keep (n)",
		"Write to this file?|in main.go::Proceed (y)|Reject & propose changes (esc or n or p)|Add to allowlist (tab)",
		"Proceed with this edit?::Proceed (y)",
		"Allow this web search?::Allow search (y)|Skip",
		"Allow this web fetch?::Fetch (y)|Always allow example.com (tab)|Skip",
	}
	w := newWorld(t, "cursor-agent")
	w.Create("cursor", "a")
	w.Subscribe() // with an audience the hub looks more often
	for i, dialog := range dialogs {
		head, rows, _ := strings.Cut(dialog, "::")
		w.Must("send", "a", "ask  "+strings.ReplaceAll(head, "|", "\n ")+"\n  → "+strings.ReplaceAll(rows, "|", "\n    "))
		s := w.AwaitActivity("a", wire.NeedsApproval)
		w.equal("last message", s.LastMessage, strings.ReplaceAll(head, "|", " "))
		w.equal("pending", s.PendingApprovals, []wire.Approval{{ID: fmt.Sprint("pane-", i+1), Status: wire.Pending}})

		// The composer is still in sight, and any "y" would approve.
		w.exits(w.RunStdin("why", "prompt", "a"), 2, "approval dialog")
		for _, route := range []string{"input", "send"} {
			w.equal(route, w.Post("/v1/sessions/a/"+route, wire.TextRequest{Text: "why"}).Code, wire.NotAccepting)
		}
		w.equal("a key", w.press("a", w.screen("a").Tag, "n").Status, http.StatusOK)
		w.equal("pending after it", w.AwaitActivity("a", wire.NeedsInput).PendingApprovals, []wire.Approval{})
	}
	w.equal("keys", w.recorded("a", fakeagent.Answers), slices.Repeat([]string{"n"}, len(dialogs)))
	asks := slices.DeleteFunc(w.Feed("a"), func(row string) bool { return !strings.HasPrefix(row, "tool/approval_request") })
	w.equal("approval rows", asks, slices.Repeat([]string{"tool/approval_request: pending", "tool/approval_request: resolved"}, len(dialogs)))
}

func TestCursorHooksAreMerged(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	path := w.WriteFile(".cursor/hooks.json", `{"theirs": true, "hooks": {"stop": [{"command": "touch stopped", "timeout": 5}], "preCompact": []}}`)
	w.exits(w.kickOff("cursor", "a", "hello"), 0)
	w.awaitFile("stopped", "")
	merged := w.read(path)
	w.equal("version, their key, their entry, stop's entries and the events",
		gjson.Get(merged, "[version,theirs,hooks.stop.0.timeout,hooks.stop.#,hooks.@keys.#]").Raw, "[1,true,5,2,11]")
	w.contains(w.Must("doctor"), "nothing to change")

	before, err := os.Stat(path)
	w.check(err)
	w.Create("cursor", "b")
	after, err := os.Stat(path)
	w.check(err)
	w.equal("a second create left the file alone", os.SameFile(before, after) && w.read(path) == merged, true)
}

func TestCursorHooksThatCannotBeMerged(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	for i, text := range []string{`{"hooks": `, `[]`, `{"hooks": []}`, `{"hooks": {"stop": {}}}`} {
		path := w.WriteFile(".cursor/hooks.json", text)
		w.exits(w.kickOff("cursor", fmt.Sprint("s", i), "hello"), 0, "could not prepare cursor's settings")
		w.equal("hooks.json", w.read(path), text)
	}
	w.contains(w.Must("doctor"), "lacks our")
}

func TestCursorFolderOnAnotherFilesystem(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	elsewhere := "/dev" // on macOS, where nobody can write to it
	if dir, err := os.MkdirTemp("/dev/shm", "cursor"); err == nil {
		elsewhere = dir
		defer os.RemoveAll(dir)
	}
	w.check(os.Symlink(elsewhere, filepath.Join(w.Home, ".cursor")))
	w.exits(w.kickOff("cursor", "a", "hello"), 0, "another filesystem")
	_, err := os.Stat(filepath.Join(elsewhere, "hooks.json"))
	w.equal("there is no hooks.json", os.IsNotExist(err), true)
}

func TestCursorHookIsMuteWhateverTheHubDoes(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.Create("cursor", "a")
	output := func(size int) string {
		payload, err := json.Marshal(map[string]string{"output": strings.Repeat("x", size)})
		w.check(err)
		return string(payload)
	}
	w.hook("", "afterAgentResponse", `{"text":"from a cursor that is not ours"}`)
	w.hook("none", "stop", "{}")
	w.hook("a", "stop", "not JSON")
	w.hook("a", "afterShellExecution", output(mebibyte))
	w.hook("a", "afterShellExecution", output(200<<10))
	w.hook("a", "afterAgentResponse", `{"text":"last"}`)
	feed := w.AwaitRow("a", "assistant/text: last")
	w.equal("rows", len(feed), 3)
	w.contains(feed[1], "x…[truncated]")

	w.check(syscall.Kill(w.health().PID, syscall.SIGSTOP))
	w.hook("a", "stop", "{}")
	w.check(syscall.Kill(w.number(w.read(".shed-rc-hub/hub.pid")), syscall.SIGCONT))
	w.KillHub()
	w.hook("a", "stop", "{}")
	w.occupy(func(reply http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(reply, `{"accepted":true,"reply":{"permission":"allow"}}`)
	})
	w.hook("a", "preToolUse", "{}")

	// The binary may be moved or removed while a session lives.
	w.WriteFile(hookScript, strings.ReplaceAll(w.read(hookScript), rig.Binary(t), filepath.Join(w.Home, "gone")))
	w.hook("a", "preToolUse", "{}")
}
