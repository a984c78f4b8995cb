package gateway

import (
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestManyStuckHostsDoNotHoldUpThePage(t *testing.T) {
	s := newSite(t)
	stuck := rig.New(t)
	stuck.SSH(t).Introduce(s.near, "stuck*")
	simulateHub(t, stuck, map[string]http.HandlerFunc{"/": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	var flags []string
	for i := range 12 {
		flags = append(flags, "--host", fmt.Sprint("stuck", i))
	}
	s.near.Create("shell", "last")
	b := s.browse(s.start(append(flags, "--host", "local")...).Printed)
	waitedOut := func() int {
		return b.MustEval(`() => performance.getEntriesByType("resource").filter((e) => e.name.includes("sheds/stuck")).length`).Int()
	}
	b.tap("last")
	b.send("echo $((6*7))x")
	b.sees("42x")
	// The page has six connections, and only the one reader of slow hosts may sit on one.
	await(t, "a slow host to be read", func() bool { return waitedOut() > 0 })
	equal(t, "whether stuck hosts took them all", waitedOut() >= 5, false)
}

func TestAHostTooSlowForTheOverviewStillShows(t *testing.T) {
	s := newSite(t)
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/events": streaming(""),
		"/v1/sessions": func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(2 * time.Second)
			replying(wire.Sessions{Sessions: []wire.Session{{Slug: "tardy", Kind: "shell", State: wire.Ready, Lane: wire.LaneTUI}}})(w, r)
		},
	})
	s.browse(s.start("--host", "b=far", "--host", "c=far", "--host", "local").Printed).sees("tardy")
}

func TestInterruptLeavesNoApprovalBehind(t *testing.T) {
	s := newSite(t, rig.WithAgents(rig.Opencode)).start()
	s.far.Create("opencode", "a", "--workdir", s.far.GitDir("project"))
	b := s.browse(s.Printed)
	b.tap("a")
	b.send("ASK:touch unwanted")
	b.sees("Allow bash?")
	b.tap("Interrupt")
	b.sees("Your turn")
	b.send("SAY:and **on**")
	b.sees("and on")
}

func TestADoubleTapDoesNotAnswerTheNextDialog(t *testing.T) {
	s := newSite(t)
	var answers atomic.Int32
	screen := func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			answers.Add(1)
		}
		n := strconv.Itoa(int(answers.Load()))
		replying(wire.Screen{Styled: "dialog \x1b[4:3m" + n, Tag: n})(w, r)
	}
	session := wire.Session{Slug: "a", Kind: "codex", State: wire.Ready, Lane: wire.LaneTUI, Live: wire.Live{Activity: wire.NeedsApproval}}
	withdrawn := wire.Message{Seq: 1, Type: "approval_request", Approval: &wire.Approval{ID: "x", Status: "resolved"}}
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/events":              streaming(""),
		"/v1/sessions":            replying(wire.Sessions{Sessions: []wire.Session{session}}),
		"/v1/sessions/a/messages": replying(wire.Page{Messages: []wire.Message{withdrawn}}),
		"/v1/sessions/a/screen":   screen,
		"/v1/sessions/a/keys":     screen,
	})
	b := s.browse(s.start().Printed)
	b.tap("a")
	b.sees("Withdrawn, or")
	b.tap("Open terminal")
	b.sees("dialog 0")
	b.js(`() => { const now = Date.now(); Date.now = () => now }`)
	b.tap("Enter")
	b.sees("dialog 1")
	b.tap("Enter")
	b.sees("has just changed")
	b.js(`() => { const later = Date.now() + 1000; Date.now = () => later }`)
	b.tap("Enter")
	b.sees("dialog 2")
}

func TestTheKeyboardStaysWithTheSessionThatWasChosen(t *testing.T) {
	s := newSite(t).start()
	s.far.Create("shell", "first")
	s.far.Create("shell", "second")
	b := s.browse(s.Printed)
	b.MustSetViewport(1280, 800, 1, false)
	b.tap("New")
	b.control("Agent").MustSelect("shell")
	b.fill("Name", "third")
	release := b.holdPosts()
	b.fill("First message", "true")
	b.tap("Start")
	b.sees("third")
	b.control("first").MustFocus()
	b.Keyboard.MustType(input.Enter)
	b.sees("Esc")
	release()
	await(t, "the create to end", func() bool { return b.js(`() => "draft new" in localStorage`) == "false" })
	contains(t, b.js(`() => location.hash`), "slug=first")
	b.Keyboard.MustType(input.Tab)
	equal(t, "the focus", b.js(`() => document.activeElement.ariaLabel`), "Kill session")
}

func TestADraftGoesOnceSentAndOutlastsItsSession(t *testing.T) {
	s := newSite(t).start()
	s.far.Create("shell", "only")
	b := s.browse(s.Printed)
	b.tap("only")
	release := b.holdPosts()
	b.fill("Message", "echo once")
	b.tap("Send")
	b.tap("All sessions")
	b.tap("only")
	b.control("Message")
	release()
	await(t, "the composer to empty", func() bool { return b.value("Message") == "" })

	b.fill("Message", "a long thought")
	s.far.Must("kill", "only")
	b.sees("has ended")
	equal(t, "the draft", b.value("Your unsent message"), "a long thought")
}

// holdPosts keeps their replies from the page, as a slow host would.
func (b tab) holdPosts() (release func()) {
	b.js(`() => {
		const plain = fetch, held = new Promise((resolve) => { window.release = resolve });
		window.fetch = (url, init) => plain(url, init).then((reply) => init.method === "POST" ? held.then(() => reply) : reply);
	}`)
	return func() { b.js(`() => release()`) }
}
