package field_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/internal/wire"
)

// numbered returns text in which no part could stand in for another.
func numbered(size int, separator string) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		text.WriteString("word" + strconv.Itoa(i) + separator)
	}
	return text.String()[:size-1] + "."
}

func TestEnterTakenAsPartOfAPaste(t *testing.T) {
	w := newWorld(t, "codex")
	w.misbehave(fakeagent.Quirks{BurstEnter: true})
	w.exits(w.kickOff("codex", "a", "one line"), 0)
	w.exits(w.RunStdin("two\nlines\nand more\n", "prompt", "a"), 0)
	w.wantPrompts("a", "one line", "two\nlines\nand more")
}

func TestStartOfAKickoffIsLost(t *testing.T) {
	for _, size := range []int{20, 20_000} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			w := newWorld(t, "codex")
			w.misbehave(fakeagent.Quirks{DeafFor: 500 * time.Millisecond})
			prompt := numbered(size, " ")
			if result := w.kickOff("codex", "a", prompt); result.Code != 0 {
				w.exits(result, 1, "not delivered")
				w.wantPrompts("a")
				// No scrap of the first try may stand in the way of the second.
				w.exits(w.RunStdin(prompt, "prompt", "a"), 0)
			}
			w.wantPrompts("a", prompt)
		})
	}
}

func TestLongPromptStartsNoTurn(t *testing.T) {
	w := newWorld(t, "codex")
	w.Create("codex", "a")
	var sent []string
	for _, size := range []int{4095, 5000, 20_000, 200_000, 1 << 20} {
		for _, separator := range []string{" ", "\n"} {
			sent = append(sent, numbered(size, separator))
			w.exits(w.RunStdin(sent[len(sent)-1], "prompt", "a"), 0)
			w.wantPrompts("a", sent...)
		}
	}
}

func TestLongCommandIsCutByTheTerminal(t *testing.T) {
	w := newWorld(t)
	words := numbered(20_000, "-")
	w.exits(w.kickOff("shell", "a", "echo "+words+" > out"), 0)
	w.equal("what the command wrote", w.awaitFile("out", "\n"), words+"\n")
}

func TestRetrySendsItTwice(t *testing.T) {
	w := newWorld(t, "codex")
	w.misbehave(fakeagent.Quirks{SlowEnter: 2 * time.Second})
	w.exits(w.kickOff("codex", "a", "once"), 0)
	// Any second Enter would be read before this prompt is.
	w.Paste("a", "marker")
	w.AwaitScreen("a", "marker")
	w.wantPrompts("a", "once")
}

func TestChangedGlyphHangsTheSend(t *testing.T) {
	w := newWorld(t, "codex")
	w.misbehave(fakeagent.Quirks{Glyph: "»"})
	w.exits(w.kickOff("codex", "a", "first"), 0)
	w.AwaitScreen("a", "»")
	w.exits(w.RunStdin("second", "prompt", "a"), 2, "shed-ext-rc attach a")
	w.wantPrompts("a", "first")
}

func TestInputIsNeverEchoed(t *testing.T) {
	w := newWorld(t, "codex")
	w.misbehave(fakeagent.Quirks{NoEcho: true})
	w.Create("codex", "a")
	w.exits(w.RunStdin("unseen", "prompt", "a"), 1, "pasted but not submitted", "shed-ext-rc attach a")
	w.wantPrompts("a")
}

func TestTmuxEatsAFinalSemicolon(t *testing.T) {
	for i, text := range []string{"select 1;", `a\;`, `#{pid} #(echo) $HOME "'`, "-t é 世界;"} {
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			w := newWorld(t, "codex")
			dir := w.Dir(text)
			w.exits(w.kickOff("codex", "a", text, "--name="+text, "--workdir", dir), 0)
			w.wantPrompts("a", text)
			s := w.probe("a")
			w.equal("name and workdir", []string{s.DisplayName, s.Workdir}, []string{text, dir})
			w.equal("the agent's directory", w.recorded("a", fakeagent.Workdir), []string{dir})
		})
	}
}

func TestPromptsAtOnceAreMixed(t *testing.T) {
	w := newWorld(t, "codex")
	w.Create("codex", "a")
	var sent []string
	var senders sync.WaitGroup
	for i := range 4 {
		prompt := fmt.Sprintf("%d %s", i, numbered(300, " "))
		sent = append(sent, prompt)
		senders.Go(func() {
			if result := w.RunStdin(prompt, "prompt", "a"); result.Code != 0 {
				t.Error(result.Stderr)
			}
		})
	}
	senders.Wait()
	w.equal("prompts", slices.Sorted(slices.Values(w.recorded("a", fakeagent.Prompts))), sent)
}

func TestWaitHangsOnATurnThatEndsIdle(t *testing.T) {
	w := newWorld(t)
	w.shell("a")
	w.Must("send", "a", "PS1='no known prompt '")
	w.equal("wait", w.Must("wait", "a", "--timeout", "30s"), string(wire.Idle)+"\n")
	w.equal("the reply", w.Must("send", "a", "echo $((6*7))", "--wait", "--timeout", "30s"), "42\n")
}

// wait depends on a refresh to learn of a prompt that was typed a moment ago.
func TestRefreshSkipsABusyPane(t *testing.T) {
	w := newWorld(t, "cursor-agent")
	w.Create("cursor", "a")
	for range 3 {
		w.exits(w.RunStdin("ask  Delete this file?\n  → Delete (y)\n    Keep (n)", "prompt", "a"), 0)
		w.AwaitScreen("a", "\n    Keep (n)")
		w.equal("activity with the dialog", w.refreshed("a").Activity, wire.NeedsApproval)
		w.Press("a", "n")
		w.AwaitScreen("a", "Add a follow-up\n")
		if w.refreshed("a").Activity == wire.NeedsApproval {
			t.Fatal("the dialog is still reported")
		}
	}
}

// refreshed refreshes twice, as a dialog counts from its second look.
func (w world) refreshed(slug string) wire.Session {
	w.t.Helper()
	w.Post("/v1/refresh", nil)
	w.Post("/v1/refresh", nil)
	return w.Session(slug)
}
