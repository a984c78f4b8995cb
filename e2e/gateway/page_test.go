package gateway

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestARealAgentFromThePage(t *testing.T) {
	s := newSite(t, rig.WithAgents(rig.Claude)).start()
	await(t, "the host to find claude", func() bool { return s.awaitStatus("far", wire.ShedRunning).Capabilities.Agents["claude"].Installed })
	dir := s.far.GitDir("project")
	b := s.browse(s.Printed)
	b.sees("No sessions yet")
	equal(t, "the token in the address", strings.Contains(b.MustInfo().URL, s.Token), false)

	b.tap("New")
	b.fill("Directory", "~/project")
	b.fill("Name", "From a phone")
	b.fill("First message", "SAY:It **works**")
	equal(t, "the kind on offer", b.value("Agent"), "claude-live")
	b.tap("Start")
	b.sees("It works")
	equal(t, "in bold", b.js(`() => document.querySelector(".markdown strong").textContent`), "works")
	b.sees("(1) Sessions")

	b.send("ASK:touch approved")
	b.sees("Allow Bash?")
	equal(t, "the card", b.js(`() => document.querySelector(".card pre").textContent`), "sh -c 'touch approved'")
	s.far.KillHub()
	b.fill("Message", "half a thou")
	b.MustReload()
	await(t, "the command to run", func() bool {
		b.js(`() => document.querySelector(".card[aria-label=Approval] .primary")?.click()`)
		_, err := os.Stat(dir + "/approved")
		return err == nil
	})
	b.sees("done")
	equal(t, "the draft", b.value("Message"), "half a thou")

	b.send("ght QUESTION")
	b.tap("Blue")
	b.tap("Answer")
	b.sees(`"Which colour?"="Blue"`)
	b.sees("Your turn")

	s.ssh.SetLogin("exit 255", "")
	s.ssh.Cut()
	b.sees("out of reach")
	s.ssh.SetLogin("", "/bin/sh")
	s.awaitStatus("far", wire.ShedRunning)
	b.fill("Message", "HOLD")
	b.Keyboard.MustType(input.Enter)
	await(t, "the model to be held", func() bool { return s.far.Model.Held() == 1 })
	b.tap("Interrupt")
	b.sees("interrupted")

	b.tap("Kill session")
	b.tap("Cancel")
	b.tap("Kill session")
	b.tap("Kill")
	b.sees("No sessions yet")
	equal(t, "prompts", s.far.Model.Prompts(), []string{"SAY:It **works**", "ASK:touch approved", "half a thought QUESTION", "HOLD"})
}

func TestADialogAnsweredWithKeysAndANotification(t *testing.T) {
	s := newSite(t, rig.WithAgents(rig.Codex)).start()
	s.far.Create("codex", "a", "--workdir", s.far.GitDir("project"), "--permission-mode", "auto")
	b := s.browse(s.Printed)
	check(t, proto.BrowserGrantPermissions{Permissions: []proto.BrowserPermissionType{proto.BrowserPermissionTypeNotifications}}.Call(b.Browser()))
	b.sees("Your turn")
	b.tap("Notify me")
	b.js(`() => {
		document.hasFocus = () => false;
		ServiceWorkerRegistration.prototype.showNotification = async (title) => document.body.append("notified " + title);
	}`)
	s.far.Must("send", "a", "ASK:touch approved")
	b.sees("notified a: Needs approval")

	b.tap("a")
	b.tap("Open terminal")
	b.sees("1. Yes, proceed")
	await(t, "a key that comes late enough to count", func() bool {
		_, err := os.Stat(s.far.Home + "/project/approved")
		if strings.Contains(b.js(`() => document.querySelector(".frame").textContent`), "1. Yes, proceed") {
			b.fill("Press a key", "y")
		}
		return err == nil
	})
	b.tap("Conversation")
	b.sees("done")
}

func TestSigningInBehindAProxyAndOutlastingTheGateway(t *testing.T) {
	s := newSite(t).start()
	target, _ := url.Parse(s.URL)
	proxy := httptest.NewServer(http.StripPrefix("/agents", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}))
	t.Cleanup(proxy.Close)
	b := s.browse(proxy.URL + "/agents/#token=wrong")
	b.fill("Token", "still-wrong")
	b.tap("Sign in")
	b.sees("not this gateway's token")
	b.control("Token").MustSelectAllText().MustInput(s.Printed)
	b.tap("Sign in")
	b.sees("No sessions yet")

	check(t, syscall.Kill(s.PID, syscall.SIGKILL))
	b.sees("gateway is out of reach")
	s.far.Create("shell", "meanwhile")
	s.start("--listen", target.Host)
	b.tap("meanwhile")
	b.send("echo $((6*7))x")
	b.sees("42x")
}

func TestAnotherSitesPageCannotAct(t *testing.T) {
	s := newSite(t).start()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<p>Another port")) }))
	t.Cleanup(other.Close)
	b := s.browse(s.Printed)
	b.sees("No sessions yet")
	const create = `(url, slug) => fetch(url, {method: "POST", mode: "no-cors", credentials: "include", body: JSON.stringify({kind: "shell", slug})}).catch(() => {})`
	b.js(create, s.URL+"/api/sheds/far/sessions", "ours")
	b.MustNavigate(other.URL).MustWaitLoad()
	b.js(create, s.URL+"/api/sheds/far/sessions", "theirs")
	equal(t, "sessions", s.far.Tmux("list-sessions", "-F", "#S"), "rc-ours")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><u>`
	s := newSite(t)
	session := wire.Session{
		Slug: "a", Kind: "codex-live", State: wire.Ready, Lane: wire.LaneTUI, DisplayName: "A" + markup, Workdir: markup, URL: "javascript:window.ran=1",
		Live: wire.Live{Activity: wire.NeedsApproval, LastMessage: markup},
	}
	asked, odd := session, session
	tool := &wire.Tool{Name: markup, Detail: "+" + markup}
	session.PendingApprovals = []wire.Approval{{ID: "x", Status: wire.Pending, Decisions: wire.Decisions(), Tool: tool}}
	asked.Slug, asked.DisplayName = "b", "Second"
	asked.PendingQuestions = []wire.Inquiry{{ID: "y", Questions: []wire.Question{{Text: markup, Options: []wire.Option{{Label: markup, Description: markup}}}}}}
	odd.Slug, odd.DisplayName, odd.Kind = markup, "", markup
	page := wire.Page{Messages: []wire.Message{
		{Seq: 1, Role: wire.RoleUser, Type: wire.TypeText, Text: markup},
		{Seq: 2, Type: wire.TypeReasoning, Text: markup},
		{Seq: 3, Type: wire.TypeToolUse, Tool: tool},
		{Seq: 4, Type: wire.TypeToolResult, Tool: tool},
		{Seq: 5, Type: markup, Text: markup},
		{Seq: 6, Type: wire.TypeText, Text: markup + "\n\n[a](javascript:window.ran=1) ![b](/api/info) [c](/api/info)\n\n|x|\n|-:|\n|y|\n\n```\"><u>\n" + markup + "\n```\nthe end"},
	}}
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/events":                   streaming(""),
		"/v1/sessions":                 replying(wire.Sessions{Sessions: []wire.Session{session, asked, odd}}),
		"/v1/sessions/{slug}/messages": replying(page),
		"/v1/sessions/{slug}/screen":   replying(wire.Screen{Styled: "\x1b[31m" + markup + "\x1b]8;;javascript:1\x1b\\ last row"}),
	})
	b := s.browse(s.start().Printed)
	harmless := func(shown string) {
		t.Helper()
		b.sees(shown)
		b.js(`() => { for (const folded of document.querySelectorAll("details")) folded.open = true }`)
		b.sees(markup)
		equal(t, "what ran or was planted", b.js(`() => (window.ran ?? 0) + document.body.querySelectorAll("img, script, u, a:not([href^='#'])").length`), "0")
	}
	harmless("far")
	b.tap("A")
	harmless("the end")
	b.tap("Terminal")
	harmless("last row")
	b.tap("All sessions")
	b.tap("Second")
	harmless("Answer")
}
