package lanes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shed-ext-rc/e2e/model"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestFeedHasEachRowOnceAndIsRebuilt(t *testing.T) {
	each(t, allKinds, func(s *session) {
		want := []string{
			"user/text: RUN:echo hello", "assistant/reasoning: " + model.Reasoning,
			"tool/tool_use: echo hello", "tool/tool_result: hello", "assistant/text: done",
		}
		equal(s.t, "the reply", s.Must("send", s.slug, "RUN:echo hello", "--wait"), "done\n")
		s.settled()
		sameRows(s.t, s.Feed(s.slug), want...)
		epoch := rig.Fetch[wire.Page](s.World, s.route("messages")).Epoch

		s.KillHub()
		s.await("the logs through a new hub", func() bool {
			logs := s.Must("logs", s.slug)
			return strings.Contains(logs, "echo hello") && strings.HasSuffix(logs, "done\n")
		})
		sameRows(s.t, s.Feed(s.slug), want...)
		equal(s.t, "same epoch", rig.Fetch[wire.Page](s.World, s.route("messages")).Epoch == epoch, false)
		equal(s.t, "wait", s.Must("wait", s.slug), "needs_input\n")
		s.say("again")
	})
}

func TestCodexInCodeMode(t *testing.T) {
	t.Parallel()
	s := start(t, kind{"codex-live", "default", rig.CodexCodeMode, "y"})
	s.Must("send", s.slug, "RUN:echo hello", "--wait")
	rows := s.Feed(s.slug)
	if len(rows) != 5 || !strings.Contains(rows[2], "echo hello") || rows[3] != "tool/tool_result: hello" {
		t.Fatalf("the feed: %q", rows)
	}
	s.ask("scripted")
	s.Must("approve", s.slug)
	s.awaitFile("scripted")
}

func TestHugeReply(t *testing.T) {
	each(t, []kind{codex, claudeLive, opencode}, func(s *session) {
		equal(s.t, "its size", len(s.Must("send", s.slug, "BIG:300000", "--wait")), 300_000+len("\n"))
		equal(s.t, "rows", len(s.Feed(s.slug)), 2)
	})
}

func TestSessionsInOneDirectoryKeepSeparateFeeds(t *testing.T) {
	each(t, []kind{codex, claudeLive}, func(old *session) {
		old.say("old")
		old.Must("kill", old.slug)
		var creates []*command
		for i := range 5 {
			creates = append(creates, old.background("create", "--kind", old.kind.name, "--slug", fmt.Sprint("s", i), "--workdir", old.dir))
		}
		for i, create := range creates {
			exits(old.t, create.finish(), 0, "")
			s := &session{old.World, old.t, old.kind, fmt.Sprint("s", i), old.dir}
			s.AwaitSession(s.slug, "to be ready", func(info wire.Session) bool { return info.State == wire.Ready })
			s.send("SAY:" + s.slug)
		}
		for i := range creates {
			slug := fmt.Sprint("s", i)
			sameRows(old.t, old.AwaitRow(slug, "assistant/text: "+slug), "user/text: SAY:"+slug, "assistant/text: "+slug)
		}
	})
}

func TestFeedFollowsToANewConversation(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.say("before")
		command := map[string]string{opencode.name: "/new"}[s.kind.name]
		if command == "" {
			command = "/clear"
		}
		tries := 0
		s.await("the old conversation to go", func() bool {
			// Codex records a turn's end before its screen takes commands again.
			if strings.Count(s.Screen(s.slug), "is disabled while a task") == tries {
				tries++
				s.Paste(s.slug, command)
				s.await("it in the composer", func() bool { return strings.Count(s.Screen(s.slug), command) >= tries })
				s.Press(s.slug, "Enter")
			}
			return !strings.Contains(s.Screen(s.slug), "before") && rig.Decode[wire.Session](s.World, s.Must("probe", s.slug)).State == wire.Ready
		})
		s.say("after")
		rows := s.Feed(s.slug)
		sameRows(s.t, rows[slices.Index(rows, "assistant/text: before")+1:],
			"system/status: switched to another conversation", "user/text: SAY:after", "assistant/text: after")

		s.KillHub()
		s.Must("serve", "--detach")
		sameRows(s.t, s.AwaitRow(s.slug, "assistant/text: after"), "user/text: SAY:after", "assistant/text: after")
	})
}

func TestCodexResumesAnOldThread(t *testing.T) {
	t.Parallel()
	old := start(t, codex)
	old.say("long ago")
	old.await("the pin", func() bool { return old.variable("SHED_RC_AGENT_SESSION") != "" })
	thread := old.variable("SHED_RC_AGENT_SESSION")
	old.Must("kill", old.slug)

	s := old.another("b")
	s.awaitThread()
	s.Paste(s.slug, "/resume "+thread)
	s.AwaitScreen(s.slug, thread)
	s.Press(s.slug, "Enter")
	s.AwaitRow(s.slug, "assistant/text: long ago")
	s.say("and now")
}
