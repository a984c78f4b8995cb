package lanes

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// callOpencode goes to the session's own server, and returns the status.
func (s *session) callOpencode(method, path, password string) int {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://127.0.0.1:"+s.variable("SHED_RC_OPENCODE_PORT")+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	request.SetBasicAuth("opencode", password)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestSteeringOneOpencodeLeavesAnotherAlone(t *testing.T) {
	t.Parallel()
	a := start(t, opencode)
	b := a.another("b")
	a.refused(a.Post(a.route("turn"), wire.TextRequest{Text: "too early"}), wire.NotAccepting)
	a.say("one")
	theirs := b.ask("theirs")
	b.AwaitRow(b.slug, "tool/tool_use: sh -c 'touch theirs'")
	before := b.Feed(b.slug)

	equal(t, "turn", a.Post(a.route("turn"), wire.TextRequest{Text: "ASK:touch ours"}).Status, 202)
	a.approval("ours")
	a.refused(a.Post(a.route("approvals/"+theirs.ID), wire.DecisionRequest{Decision: wire.Allow}), wire.UnknownApproval)
	a.Must("approve", a.slug, "--always")
	a.awaitFile("ours")
	a.Must("interrupt", a.slug)
	a.settled()

	b.KillHub() // the next reads it all again from opencode
	b.Must("serve", "--detach")
	equal(t, "the other's ask", b.approval("theirs").ID, theirs.ID)
	b.await("its feed", func() bool { return len(b.Feed(b.slug)) >= len(before) })
	sameRows(t, slices.Sorted(slices.Values(b.Feed(b.slug))), slices.Sorted(slices.Values(before))...)
	equal(t, "the other's command ran", b.made("theirs"), false)
}

func TestOpencodeIsPinnedWithoutAHubAndOutlastsALostStream(t *testing.T) {
	t.Parallel()
	s := start(t, opencode)
	equal(t, "without the password", s.callOpencode(http.MethodGet, "/session", ""), 401)
	s.KillHub()
	exits(t, s.RunStdin("SAY:unwatched", "prompt", s.slug), 0, "")
	s.prompted("SAY:unwatched")
	if pin := s.variable("SHED_RC_AGENT_SESSION"); !strings.HasPrefix(pin, "ses_") {
		t.Fatalf("the pin is %q", pin)
	}
	s.Must("wait", s.slug)
	s.AwaitRow(s.slug, "assistant/text: unwatched")

	equal(t, "dispose", s.callOpencode(http.MethodPost, "/instance/dispose", s.variable("OPENCODE_SERVER_PASSWORD")), 200)
	s.say("reconnected")
	sameRows(t, s.Feed(s.slug), "user/text: SAY:unwatched", "assistant/text: unwatched", "user/text: SAY:reconnected", "assistant/text: reconnected")
}

func TestOpencodeStaysInPlan(t *testing.T) {
	t.Parallel()
	s := start(t, opencode)
	s.say("building")
	s.Press(s.slug, "Tab")
	s.AwaitScreen(s.slug, "Plan · Scripted")
	s.Must("send", s.slug, "PATCH:notes.txt", "--wait")
	equal(t, "edited in Plan", s.made("notes.txt"), false)
}

func TestOpencodeOnAutoDoesNotFlashApprovals(t *testing.T) {
	t.Parallel()
	s := start(t, kind{"opencode", "auto", rig.Opencode, ""})
	events := s.Subscribe()
	s.Must("send", s.slug, "ASK:touch automatic", "--wait")
	equal(t, "the command ran", s.made("automatic"), true)
	for _, event := range events() {
		if strings.Contains(event.Data, string(wire.NeedsApproval)) {
			t.Fatalf("got %v", event)
		}
	}
}

func TestOpencodeIsNotTypedIntoMidTurn(t *testing.T) {
	t.Parallel()
	s := start(t, opencode)
	s.say("first")
	for round := range 5 {
		file := fmt.Sprint("raced", round)
		s.hold("LATE:ASK:touch " + file)
		racing := s.Command(rig.Binary(t), "prompt", s.slug)
		racing.Stdin = strings.NewReader("SAY:" + file)
		if err := racing.Start(); err != nil {
			t.Fatal(err)
		}
		s.Model.Release()
		taken := racing.Wait() == nil
		s.approval(file)
		equal(t, "the command ran", s.made(file), false)
		if taken {
			s.AwaitRow(s.slug, "user/text: SAY:"+file)
		}
		s.Must("interrupt", s.slug)
		s.settled()
	}
}

func TestOpencodeMovesBetweenConversationsOfOneTitle(t *testing.T) {
	t.Parallel()
	s := start(t, opencode)
	s.say("alpha")
	s.Press(s.slug, "C-x", "n")
	s.AwaitScreen(s.slug, "Ask anything")
	s.say("beta")
	s.Press(s.slug, "C-x", "l")
	s.AwaitScreen(s.slug, "Sessions")
	s.Must("wait", s.slug)
	s.await("the older conversation", func() bool {
		screen := rig.Fetch[wire.Screen](s.World, s.route("screen"))
		if strings.Count(screen.Text, "Scripted conversation") >= 2 {
			s.Post(s.route("keys"), wire.KeysRequest{Keys: []string{"Down", "Enter"}, Tag: screen.Tag})
		}
		return strings.Contains(screen.Text, "alpha")
	})
	s.forgetLastPrompt()
	s.say("gamma")
	s.AwaitScreen(s.slug, "SAY:gamma")
}

func TestARequestThatTimesOutIsNotCalledRefused(t *testing.T) {
	t.Parallel()
	s := start(t, opencode)
	s.say("first")
	signal := func(sig syscall.Signal) {
		for _, pid := range s.processes()[1:] {
			_ = syscall.Kill(pid, sig)
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	exits(t, s.Run("send", s.slug, "SAY:late"), 1, "may yet act")
}
