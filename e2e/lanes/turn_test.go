package lanes

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/wire"
)

func TestWaitReturnsThisTurnsOutcome(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.say("first")
		s.say("first")
		slow := s.hold("STALL")
		exits(s.t, s.Run("wait", s.slug, "--timeout", "200ms"), 124, "timed out")
		s.KillHub()
		s.Model.Release()
		equal(s.t, "the reply", slow.finish(), rig.Result{Stdout: "released\n"})
		exits(s.t, s.Run("send", s.slug, "FAIL", "--wait"), 1, "scripted failure")
		s.settled()
		s.say("last")
	})
}

func TestFirstTurnThroughTheRoute(t *testing.T) {
	each(t, liveKinds, func(s *session) {
		equal(s.t, "status", s.Post(s.route("turn"), wire.TextRequest{Text: "SAY:steered"}).Status, 202)
		s.AwaitRow(s.slug, "assistant/text: steered")
		s.AwaitScreen(s.slug, "SAY:steered")
	})
}

func TestInterruptThenACleanTurn(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		var want []string
		for _, script := range []string{"HOLD", "STALL", "ASK:touch never"} {
			var waiting *command
			if strings.HasPrefix(script, "ASK") {
				waiting = s.background("send", s.slug, script, "--wait")
				s.approval("never")
			} else {
				waiting = s.hold(script)
			}
			s.Must("interrupt", s.slug)
			exits(s.t, waiting.finish(), 1, "interrupted")
			s.settled()
			s.await("the model to be let go", func() bool { return s.Model.Held() == 0 })
			s.say("after " + strings.ToLower(script[:3]))
			want = append(want, script, "SAY:after "+strings.ToLower(script[:3]))
		}
		s.Must("interrupt", s.slug)
		s.say("idle")
		s.prompted(append(want, "SAY:idle")...)
		equal(s.t, "the command ran", s.made("never"), false)
	})
}

func TestAnInterruptedTurnDoesNotGetTheNextOnesReply(t *testing.T) {
	each(t, steeredKinds, func(s *session) {
		waiting := s.hold("STALL")
		s.Must("interrupt", s.slug)
		s.say("second")
		exits(s.t, waiting.finish(), 1, "interrupted")
	})
}

func TestCodexTellsOfAMessageThatAnInterruptDrops(t *testing.T) {
	t.Parallel()
	s := start(t, codexLive)
	s.ask("began; sleep 600")
	s.Must("approve", s.slug)
	s.awaitFile("began")
	sent := rig.Decode[wire.Sent](s.World, s.Must("send", s.slug, "SAY:unread", "--json"))
	s.Must("interrupt", s.slug)
	s.AwaitRow(s.slug, "system/status: dropped with the turn, unread: SAY:unread")
	s.settled()
	equal(t, "its status", rig.Fetch[wire.Reply](s.World, s.route("replies/"+sent.Receipt)).Status, wire.Interrupted)
}

func TestAPersonsEscapeEndsWorking(t *testing.T) {
	each(t, []kind{codex, claudeLive}, func(s *session) {
		waiting := s.hold("STALL")
		s.AwaitScreen(s.slug, "esc to interrupt")
		s.Press(s.slug, "Escape")
		s.settled()
		exits(s.t, waiting.finish(), 1, "interrupted")
	})
}

func TestSendDuringASilentToolCall(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.send("ASK:touch began; until [ -e go ]; do sleep 0.1; done; touch ended")
		s.approval("began")
		s.sayYes()
		s.awaitFile("began")
		s.AwaitActivity(s.slug, wire.Working)
		sent := rig.Decode[wire.Sent](s.World, s.Must("send", s.slug, "SAY:queued", "--json"))
		s.WriteFile("project/go", "")
		s.awaitFile("ended")
		s.await("its reply", func() bool {
			return rig.Fetch[wire.Reply](s.World, s.route("replies/"+sent.Receipt)) == wire.Reply{Status: wire.Completed, Text: "queued"}
		})
		equal(s.t, "interrupted", slices.Contains(s.Feed(s.slug), "system/status: turn interrupted"), false)
	})
}

func (s *session) processes() []int {
	pid, _ := strconv.Atoi(s.variable("pane_pid"))
	return proc.Tree(pid)
}

func TestKillMidTurnLeavesNoProcess(t *testing.T) {
	each(t, allKinds, func(s *session) {
		waiting := s.background("send", s.slug, "ASK:(nohup sleep 600 >/dev/null 2>&1 & echo $! >orphan); touch began; sleep 600", "--wait")
		s.approval("began")
		s.sayYes()
		s.awaitFile("began")
		pids := s.processes()
		if orphan, _ := strconv.Atoi(strings.TrimSpace(read(s.dir + "/orphan"))); runtime.GOOS == "linux" {
			equal(s.t, "the orphan is running", proc.Alive(orphan), true)
			pids = append(pids, orphan)
		}
		s.Must("kill", s.slug)
		if alive := slices.DeleteFunc(pids, func(pid int) bool { return !proc.Alive(pid) }); len(alive) > 0 {
			s.t.Fatalf("still running: %v", alive)
		}
		exits(s.t, waiting.finish(), 1, "")
	})
}

func TestACrashReadsAsDead(t *testing.T) {
	each(t, allKinds, func(s *session) {
		waiting := s.hold("HOLD")
		for _, pid := range s.processes()[1:] {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		s.AwaitSession(s.slug, "to be dead", func(info wire.Session) bool { return info.State == wire.Dead && info.Activity == "" })
		exits(s.t, waiting.finish(), 1, "exited")
		equal(s.t, "turn", s.Post(s.route("turn"), wire.TextRequest{Text: "hello"}).Status, 409)
		s.refused(s.Post(s.route("send"), wire.TextRequest{Text: "hello"}), wire.NotAccepting)
	})
}

func TestOneNoticeForEachNeed(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.WriteFile(".config/shed-rc/notify", "#!/bin/sh\ncat >>\"$HOME/notices\"\n")
		notices := func() (told []string) {
			for line := range strings.Lines(read(s.Home + "/notices")) {
				notice := rig.Decode[wire.Notice](s.World, line)
				if told = append(told, notice.Reason); notice.Reason == wire.ReasonTurnOver {
					told = append(told, notice.Message)
				}
			}
			return told
		}
		expect := func(want string) {
			s.t.Helper()
			s.await("the notices "+want, func() bool { return len(notices()) >= len(strings.Fields(want)) })
			equal(s.t, "notices", strings.Join(notices(), " "), want)
		}
		exits(s.t, s.RunStdin("SAY:hello", "prompt", s.slug), 0, "")
		expect("turn_over hello")
		s.ask("file")
		expect("turn_over hello approval")
		s.await("the dialog", s.showsDialog)
		s.await("the hub's note", func() bool { return strings.Contains(s.variable("@shed_note"), "approval") })
		s.KillHub()
		s.Must("wait", s.slug, "--until", "needs_approval")
		s.sayYes()
		expect("turn_over hello approval turn_over done")
	})
}
