package lanes

import (
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

var tenKB = strings.Repeat("One of many lines; it costs $5 & says \"naïve\" – 日本語.\n", 170) + "The end;"

// The main job: no locale, a bare PATH, and an agent that only the login shell knows.
func TestKickoffOverSSH(t *testing.T) {
	eachUnstarted(t, allKinds, func(s *session) {
		t, w, k := s.t, s.World, s.kind
		ssh := w.SSH(t)
		created := ssh.Run("SAY:déjà vu\n", "shed-ext-rc create --kind "+k.name+" --slug a --workdir project --prompt-stdin")
		exits(t, created, 0, "")
		equal(t, "kickoff", rig.Decode[wire.Session](w, created.Stdout).Kickoff, wire.Delivered)
		sameRows(t, s.AwaitRow("a", "assistant/text: déjà vu"), "user/text: SAY:déjà vu", "assistant/text: déjà vu")
		s.settled()

		var listed wire.Session
		s.await("a list for which the hub was quick enough", func() bool {
			listed = rig.Decode[wire.Listing](w, ssh.Run("", "shed-ext-rc list").Stdout).Sessions[0]
			return listed.Activity != ""
		})
		equal(t, "state", listed.State, wire.Ready)
		equal(t, "activity", listed.Activity, wire.NeedsInput)
		equal(t, "last message", listed.LastMessage, "déjà vu")
		s.prompted("SAY:déjà vu")
	})
}

func TestCodexKickoffsArriveOnceAndWhole(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.WithAgents(rig.Codex))
	s := &session{World: w, t: t}
	kickOff := func(slug, flag, text string) {
		t.Helper()
		exits(t, w.RunStdin(text, "create", "--kind", "codex", "--slug", slug, "--workdir", w.GitDir(slug), flag), 0, "")
		w.AwaitRow(slug, "assistant/text: ok")
		w.Must("kill", slug)
	}
	const lines = "first line\n\n  indented\nlast line"
	kickOff("lines", "--prompt-stdin", lines)
	kickOff("long", "--prompt-stdin", tenKB)
	kickOff("plan", "--plan-stdin", "# Plan\n")
	plan := w.Home + "/.shed-plans/plan-plan.md"
	equal(t, "the plan", read(plan), "# Plan\n")
	s.prompted(lines, tenKB, "Read the plan in "+plan+" and carry it out to the end. Do not stop to ask for confirmation.")
}

func TestTypedTextStaysText(t *testing.T) {
	each(t, []kind{codex, claudeLive, opencode}, func(s *session) {
		prompts := []string{"!touch escaped", "select 1;", "ends in $HOME", "mail @someone", `ends in \`, "a\n\nb\nc\nd", `Try "this"`, "Find and fix a bug in @filename", "cancel          esc", tenKB}
		if s.kind.name != claudeLive.name {
			prompts = append(prompts, "/init !`touch escaped`")
		}
		for i, prompt := range prompts {
			exits(s.t, s.RunStdin(prompt, "prompt", s.slug), 0, "")
			s.prompted(prompts[:i+1]...)
			s.settled()
			s.forgetLastPrompt()
		}
		for _, odd := range []string{"cafe\u0301", "zero\u200bwidth soft\u00adhyphen"} {
			equal(s.t, "the reply", s.Must("send", s.slug, odd, "--wait"), "ok\n")
		}
		equal(s.t, "ran as a command", s.made("escaped"), false)
	})
}

func TestLongSendsArriveWhole(t *testing.T) {
	each(t, allKinds, func(s *session) {
		for i, size := range []int{4095, 20_000, 200_000} {
			text := strings.Repeat("0123456789 abcdefghijklmnopqrstuvwxyz\n", size/38+1)[:size-1] + "."
			result := s.RunStdin(text, "send", s.slug, "--wait")
			exits(s.t, result, 0, "")
			equal(s.t, "the reply", result.Stdout, "ok\n")
			equal(s.t, "prompts", len(s.Model.Prompts()), i+1)
			equal(s.t, "copies in the last", strings.Count(s.Model.Prompts()[i], text), 1) // claude puts a tag around the longest
		}
	})
}

func TestAPersonAtTheTerminal(t *testing.T) {
	each(t, allKinds, func(s *session) {
		s.Tmux("copy-mode", "-t", rig.Target(s.slug))
		exits(s.t, s.RunStdin("while\nscrolled back", "prompt", s.slug), 0, "")
		s.AwaitRow(s.slug, "assistant/text: ok")
		s.settled()

		s.Paste(s.slug, "half a thou")
		s.AwaitScreen(s.slug, "half a thou")
		exits(s.t, s.RunStdin("joined", "prompt", s.slug), 2, "half a thou")
		want := []string{"while\nscrolled back"}
		if s.kind.name == codexLive.name || s.kind.name == opencode.name {
			s.say("past the draft")
			want = append(want, "SAY:past the draft")
		} else {
			exits(s.t, s.Run("send", s.slug, "joined"), 2, "half a thou")
		}
		s.Press(s.slug, "Enter")
		s.prompted(append(want, "half a thou")...)
	})
}
