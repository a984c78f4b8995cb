package lanes

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestNothingIsTypedIntoAnApproval(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.settled()
		events := s.Subscribe()
		s.ask("file")
		s.await("the dialog", s.showsDialog)
		exits(s.t, s.RunStdin("yes", "prompt", s.slug), 2, "approval")
		exits(s.t, s.Run("send", s.slug, "yes"), 2, "approval")
		s.refused(s.Post(s.route("input"), wire.TextRequest{Text: "y"}), wire.NotAccepting)
		equal(s.t, "wait", s.Must("wait", s.slug), "needs_approval\n")
		equal(s.t, "the command ran", s.made("file"), false)

		// The person answers first, and the hub's side clears.
		s.sayYes()
		s.AwaitRow(s.slug, "assistant/text: done")
		s.settled()
		equal(s.t, "the command ran", s.made("file"), true)
		s.prompted("ASK:touch file")

		var seen []string
		s.await("the last event", func() bool {
			seen = nil
			for _, event := range events() {
				if activity := rig.Decode[wire.ActivityEvent](s.World, event.Data).Activity; event.Name == wire.EventActivity {
					seen = append(seen, string(activity))
				}
			}
			return slices.Contains(seen, "needs_approval") && seen[len(seen)-1] == "needs_input"
		})
		story := strings.Join(seen[max(0, slices.Index(seen, "needs_approval")-1):], " ")
		equal(s.t, "activities", strings.Replace(story, "approval working", "approval", 1), "working needs_approval needs_input")
	})
}

func TestCodexTakesInputOnlyWhileWaiting(t *testing.T) {
	t.Parallel()
	s := start(t, codex)
	s.settled()
	equal(t, "status", s.Post(s.route("input"), wire.TextRequest{Text: "HOLD"}).Status, 200)
	s.refused(s.Post(s.route("input"), wire.TextRequest{Text: "too soon"}), wire.NotAccepting)
	s.refused(s.Post(s.route("interrupt"), nil), wire.NotSupported)
	s.Model.Release()
	s.settled()
	s.prompted("HOLD")
}

func TestDecisions(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		waiting := s.background("send", s.slug, "ASK:touch allowed", "--wait")
		first := s.approval("allowed")
		s.await("send to tell of it", func() bool { return strings.Contains(read(waiting.stderr), "touch allowed") })
		if said := s.Must("approve", s.slug); !strings.HasPrefix(said, "allowed: ") || !strings.Contains(said, "touch allowed") {
			s.t.Fatalf("approve printed %q", said)
		}
		equal(s.t, "the reply", waiting.finish().Stdout, "done\n")
		equal(s.t, "allowed", s.made("allowed"), true)
		s.AwaitRow(s.slug, "tool/approval_request: resolved allow")

		// A late tap neither changes that answer nor hits the next ask.
		s.ask("denied")
		s.Must("approve", s.slug, first.ID)
		exits(s.t, s.Run("deny", s.slug, first.ID), 2, "already")
		s.refused(s.Post(s.route("approvals/unheard-of"), wire.DecisionRequest{Decision: wire.Allow}), wire.UnknownApproval)
		s.Must("deny", s.slug)
		s.AwaitRow(s.slug, "tool/approval_request: resolved deny")
		s.settled()
		equal(s.t, "denied", s.made("denied"), false)

		scope := map[string]string{codexLive.name: "this same command", opencode.name: "bash(sh *)", claudeLive.name: "Bash(sh -c 'touch always')"}[s.kind.name]
		equal(s.t, "what always covers", s.ask("always").Always, scope)
		equal(s.t, "it is told", strings.HasSuffix(s.Must("approve", s.slug, "--always"), scope+"\n"), true)
		s.awaitFile("always")
		s.settled()
		if err := os.Remove(filepath.Join(s.dir, "always")); err != nil {
			s.t.Fatal(err)
		}
		s.Must("send", s.slug, "ASK:touch always", "--wait", "--timeout", rig.Patience.String())
		equal(s.t, "allowed again", s.made("always"), true)

		s.Must("kill", s.slug)
		s.another("b").ask("always")
	})
}

func TestApproveDoesNotWaitForAnAskThatNobodyHasSeen(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		s.send("LATE:ASK:touch unseen")
		s.await("the model to be held", func() bool { return s.Model.Held() > 0 })
		s.Must("serve", "--stop")
		s.Must("serve", "--detach")
		s.AwaitActivity(s.slug, wire.Working)
		// A new hub is given five seconds to hear of an ask. This one comes within them.
		defer time.AfterFunc(4*time.Second, s.Model.Release).Stop()
		exits(s.t, s.Run("approve", s.slug), 2, "no approval pending")
	})
}

func TestAnApprovalNamesAnotherDirectory(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		dir := s.Dir("project/sub")
		switch s.kind.name {
		case claudeLive.name:
			s.Must("send", s.slug, "RUN:cd sub", "--wait")
			s.send("ASK:touch file")
		case opencode.name:
			s.send(fmt.Sprintf(`CALL:bash {"command": "sh -c 'touch file'", "description": "Touch", "workdir": %q}`, dir))
		default:
			s.send(fmt.Sprintf(`CALL:exec_command {"cmd": "touch file", "sandbox_permissions": "require_escalated", "justification": "May I?", "workdir": %q}`, dir))
		}
		first, _, _ := strings.Cut(s.approval("file").Tool.Detail, "\n")
		equal(s.t, "its first line", first, fmt.Sprintf("# in %q", dir))
	})
}

func TestRacingDecisionsHaveOneWinner(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		id := s.ask("raced").ID
		var allow, deny rig.Response
		var both sync.WaitGroup
		both.Go(func() { allow = s.Post(s.route("approvals/"+id), wire.DecisionRequest{Decision: wire.Allow}) })
		both.Go(func() { deny = s.Post(s.route("approvals/"+id), wire.DecisionRequest{Decision: wire.Deny}) })
		both.Wait()
		equal(s.t, "statuses", allow.Status+deny.Status, 200+409)
		s.settled()
		equal(s.t, "the command ran", s.made("raced"), allow.Status == 200)
	})
}

func TestAskOutlivesTheHub(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		id := s.ask("recovered").ID
		s.KillHub()
		equal(s.t, "id", rig.Decode[wire.Approval](s.World, s.Must("approve", s.slug, "--json")).ID, id)
		s.awaitFile("recovered")
		s.settled()

		s.KillHub()
		exits(s.t, s.RunStdin("ASK:touch by-hand", "prompt", s.slug), 0, "")
		s.await("the command to run", func() bool {
			if s.showsDialog() {
				s.Press(s.slug, s.kind.yes)
			}
			return s.made("by-hand")
		})
	})
}

func TestPatchIsShownWhole(t *testing.T) {
	each(t, liveKinds, func(s *session) {
		s.send("PATCH:notes.txt")
		if detail := s.approval("notes.txt").Tool.Detail; !strings.Contains(detail, "hello") {
			s.t.Fatalf("the approval shows %q", detail)
		}
		s.Must("approve", s.slug)
		s.awaitFile("notes.txt")
	})
}

func TestSubAgentsAskIsNeverHidden(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		s.send("SPAWN:ASK:touch child")
		s.await("the dialog", s.showsDialog)
		if s.kind.name == claudeLive.name {
			s.AwaitActivity(s.slug, wire.NeedsApproval)
			s.sayYes()
		} else {
			s.AwaitSession(s.slug, "to offer the ask", func(info wire.Session) bool { return len(info.PendingApprovals) > 0 })
			s.Must("approve", s.slug)
		}
		s.awaitFile("child")
		s.await("the dialog to go", func() bool { return !s.showsDialog() })
		s.settled()
		s.say("next")
	})
}

func TestQuestions(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		if s.kind.name == codexLive.name {
			s.awaitThread()
			s.Press(s.slug, "BTab")
			s.AwaitScreen(s.slug, "Plan mode")
			// Only a turn from the terminal shows that the server has heard of the mode too.
			exits(s.t, s.RunStdin("SAY:planning", "prompt", s.slug), 0, "")
			s.AwaitRow(s.slug, "assistant/text: planning")
			s.settled()
		}
		s.send("QUESTION")
		s.AwaitScreen(s.slug, "Like the sky")
		s.AwaitActivity(s.slug, wire.NeedsApproval)
		exits(s.t, s.Run("approve", s.slug), 2, "no approval")
		if s.kind.name == opencode.name {
			exits(s.t, s.Run("answer", s.slug, "Blue"), 2, "attach")
			s.await("the keys to be taken", func() bool {
				tag := rig.Fetch[wire.Screen](s.World, s.route("screen")).Tag
				return s.Post(s.route("keys"), wire.KeysRequest{Keys: []string{"Down", "Enter"}, Tag: tag}).Status == 200
			})
		} else {
			inquiry := s.AwaitSession(s.slug, "to offer it", func(info wire.Session) bool { return len(info.PendingQuestions) == 1 }).PendingQuestions[0]
			s.refused(s.Post(s.route("approvals/"+inquiry.ID), wire.DecisionRequest{Decision: wire.Allow}), wire.UnknownApproval)
			equal(s.t, "answer", s.Must("answer", s.slug, "2"), "answered: Which colour? Blue\n")
		}
		rows := s.AwaitRow(s.slug, "assistant/text: done")
		if result := rows[len(rows)-2]; !strings.Contains(result, "Blue") || strings.Contains(result, "Red") {
			s.t.Fatalf("the model was told %q", result)
		}
		s.settled()
	})
}

func TestCodexClosesAnAnsweredDialogThatWasQueued(t *testing.T) {
	t.Parallel()
	s := start(t, codexLive)
	s.send("SPAWN:ASK:touch one ~~ touch two")
	pending := s.AwaitSession(s.slug, "to ask twice", func(info wire.Session) bool { return len(info.PendingApprovals) == 2 }).PendingApprovals
	s.await("the dialog", s.showsDialog)
	shown, hidden := "one", "two"
	if !strings.Contains(s.Screen(s.slug), "$ touch one") {
		shown, hidden = hidden, shown
	}
	for _, approval := range pending {
		if strings.Contains(approval.Tool.Detail, hidden) {
			s.Must("deny", s.slug, approval.ID)
		}
	}
	s.await("the other to run", func() bool {
		screen := rig.Fetch[wire.Screen](s.World, s.route("screen"))
		if strings.Contains(screen.Text, "$ touch "+shown) {
			s.Post(s.route("keys"), wire.KeysRequest{Keys: []string{"y"}, Tag: screen.Tag})
		}
		return s.made(shown)
	})
	s.settled()
	equal(t, "the denied command ran", s.made(hidden), false)
}
