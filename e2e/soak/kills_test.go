package soak

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func rounds() int { return sized(3, 100) }

// strike kills a process at a random moment of work that takes so long, or on a
// busy machine up to four times that.
func (w world) strike(pid int, within time.Duration) {
	w.t.Helper()
	w.randomMoment(within << w.random.IntN(3))
	w.check(syscall.Kill(pid, syscall.SIGKILL))
}

// offer starts a command that sends a prompt, and returns a function that awaits it.
func (w world) offer(p *prompt, args ...string) (finish func()) {
	done := w.begin(p.text, rig.Binary(w.t), args...)
	return func() { p.result = done() }
}

// windDown ends the hub and the sessions as a user would, which must leave nothing.
func (w world) windDown(slugs ...string) {
	w.t.Helper()
	for _, slug := range slugs {
		w.Must("kill", slug)
	}
	w.Must("serve", "--stop")
	w.awaitNoProcess()
}

func TestHubIsKilledWhileTyping(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Create("codex", "a")
	var prompts []*prompt
	for i := range rounds() {
		p, next := w.newPrompt("a", i), &prompt{slug: "a", text: fmt.Sprint("next ", i)}
		prompts = append(prompts, p, next)
		pid, finish := w.hubPID(), w.offer(p, "send", "a")
		w.strike(pid, 80*time.Millisecond)
		finish()
		w.converse("a", next.text)
	}
	t.Logf("%d of %d sends got an error", w.checkArrivals(prompts), rounds())
	w.windDown("a")
}

func TestTmuxIsKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.fake("claude")
	const own = `{"mine": "kept"`
	config := w.WriteFile(".claude.json", own+"}")
	w.Must("serve", "--detach")
	s := w.subscribe()
	var slugs []string
	var prompts []*prompt
	for i := range rounds() {
		slug, late := fmt.Sprint("a", i), fmt.Sprint("b", i)
		w.Create("codex", slug)
		w.converse(slug, "hello")
		p, kickoff := w.newPrompt(slug, i), w.newPrompt(late, i)
		slugs, prompts = append(slugs, slug), append(prompts, &prompt{slug: slug, text: "hello"}, p, kickoff)
		pid := w.number(w.variable(slug, "pid"))
		sent, created := w.offer(p, "send", slug), w.offer(kickoff, "create", "--kind", "claude-rc", "--slug", late, "--workdir", w.Dir(late), "--prompt-stdin")
		w.strike(pid, 150*time.Millisecond)
		sent()
		created()
		w.Must("kill", late) // it may be on a new server
		w.awaitNoProcess("serve --daemon")
	}
	w.awaitLives([]*subscriber{s}, slugs)
	w.checkArrivals(prompts)
	w.require(rig.Decode[map[string]any](w.World, read(config))["mine"] == "kept", "the user's settings are now %s", read(config))
	w.windDown()
}

func TestAgentIsKilled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Create("codex", "bystander")
	var prompts []*prompt
	for i := range rounds() {
		slug := fmt.Sprint("a", i)
		w.Create("codex", slug)
		p := w.newPrompt(slug, i)
		prompts = append(prompts, p)
		pid := w.number(w.Exec("", "pgrep", "-P", w.variable(slug, "pane_pid")).Stdout)
		finish := w.offer(p, "send", slug, "--wait")
		w.strike(pid, 100*time.Millisecond)
		finish()
		w.require(p.result.Code != 0 || p.result.Stdout != "", "send succeeded without a reply")
		w.AwaitSession(slug, "to be dead", func(s wire.Session) bool { return s.State == wire.Dead })
		w.Must("kill", slug)
	}
	t.Logf("%d of %d sends got an error", w.checkArrivals(prompts), rounds())
	w.converse("bystander", "hello")
	w.windDown("bystander")
}

func TestTmuxIsStopped(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Create("codex", "a")
	w.Create("codex", "asking")
	w.Must("send", "asking", "ask Would you like to run the following command?\n\n  $ make\n\n› 1. Yes, proceed (y)\n  2. No (esc)")
	w.AwaitScreen("asking", "\n  2. No")
	s, pid := w.subscribe(), w.number(w.variable("a", "pid"))
	w.check(syscall.Kill(pid, syscall.SIGSTOP))
	var prompts []*prompt
	for began := time.Now(); time.Since(began) < sized(time.Second, 30*time.Second); {
		p, q := w.newPrompt("a", len(prompts)), w.newPrompt("a", len(prompts)+1)
		prompts = append(prompts, p, q)
		sent, typed, listed := w.offer(p, "send", "a"), w.offer(q, "prompt", "a"), w.try("", "list")
		sent()
		typed()
		w.require(listed.Code == 1 && p.result.Code != 0 && q.result.Code != 0, "with tmux stopped: %+v, %+v, %+v", listed, p.result, q.result)
		w.require(w.Session("a").State == wire.Ready, "the hub has given up on a session")
	}
	w.check(syscall.Kill(pid, syscall.SIGCONT))
	w.converse("a", "hello")
	w.checkArrivals(append(prompts, &prompt{slug: "a", text: "hello"}))
	w.require(s.of("a").gone.IsZero(), "a silent server was taken for an empty one")
	w.require(len(fakeagent.Recorded(w.Home, "asking", fakeagent.Answers)) == 0, "the dialog was answered")
	w.windDown("a", "asking")
}
