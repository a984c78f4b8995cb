package field_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/wire"
)

func TestTmuxSettingsBreakASession(t *testing.T) {
	for name, config := range map[string]string{
		"window 0 is assumed":          "set -g base-index 1\nset -g pane-base-index 1\n",
		"the session vanishes at once": "set -g destroy-unattached on\n",
		"tmux.conf has an error":       "no-such-command\n",
		"another default command":      "set -g default-command 'exit 1'\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "codex")
			w.WriteFile(".tmux.conf", config)
			w.exits(w.kickOff("codex", "a", "hello"), 0)
			w.AwaitRow("a", "assistant/text: heard: hello")
			w.equal("state", w.probe("a").State, wire.Ready)
			w.Must("kill", "a")
			w.equal("sessions", slugsOf(w.list()), []string{})
		})
	}
}

func TestWrongPaneIsRead(t *testing.T) {
	w := newWorld(t, "codex")
	w.Create("codex", "a")
	// -b gives the person's pane the first index as well as the focus.
	theirs := w.Tmux("split-window", "-b", "-P", "-F", "#{pane_id}", "-t", rig.Target("a"), "cat > typed")
	w.Tmux("set-option", "-w", "-t", theirs, "synchronize-panes", "on")
	w.equal("state", w.probe("a").State, wire.Ready)
	w.equal("reply", w.Must("send", "a", "hello", "--wait"), "heard: hello\n")
	w.equal("the active pane", w.Tmux("display-message", "-p", "-t", rig.Target("a"), "#{pane_id}"), theirs)
	w.Tmux("send-keys", "-t", theirs, "mine", "Enter")
	w.equal("the person's input", w.awaitFile("typed", "mine"), "mine\n")
}

func TestDeadPaneFlaps(t *testing.T) {
	for _, exit := range []string{"crash", "leave"} {
		t.Run(exit, func(t *testing.T) {
			w := newWorld(t, "codex")
			w.WriteFile(".tmux.conf", "set -g remain-on-exit on\n")
			w.Create("codex", "a")
			events := w.Subscribe()
			w.Paste("a", exit)
			w.Press("a", "Enter")
			w.AwaitSession("a", "to be dead", func(s wire.Session) bool { return s.State == wire.Dead })
			for range 3 {
				w.equal("refresh", w.Post("/v1/refresh", nil).Status, http.StatusOK)
				s := w.Session("a")
				w.equal("states", []wire.State{s.State, w.probe("a").State}, []wire.State{wire.Dead, wire.Dead})
				w.equal("activity", s.Live, wire.Live{})
			}
			w.exits(w.RunStdin("anyone?", "prompt", "a"), 2, "has exited")
			w.Must("kill", "a")
			w.equal("states told of", w.awaitEnd(events, "a"), []wire.State{wire.Dead})
		})
	}
}

// awaitEnd waits for the event that says a session is gone, and returns the
// states in its session events before that.
func (w world) awaitEnd(events func() []rig.Event, slug string) (states []wire.State) {
	w.t.Helper()
	w.await("the end of "+slug, func() bool {
		states = nil
		for _, event := range events() {
			switch e := rig.Decode[wire.SessionEvent](w.World, event.Data); {
			case event.Name != wire.EventSession || e.Slug != slug:
			case e.Session == nil:
				return true
			case len(states) > 0 || e.Session.State != wire.Ready: // the start may still be news
				states = append(states, e.Session.State)
			}
		}
		return false
	})
	return states
}

func TestWrongSessionIsKilled(t *testing.T) {
	w := newWorld(t)
	w.Create("shell", "ab2")
	for _, slug := range []string{"ab", "ab*", "ab?", "ab2:", "ab2.0"} {
		w.Must("kill", slug)
		w.exits(w.Run("probe", slug), 4)
	}
	w.equal("state", w.probe("ab2").State, wire.Ready)
}

func TestTmuxIsLeftAsItWas(t *testing.T) {
	w := newWorld(t, "codex")
	w.Tmux("new-session", "-d", "-s", "mine", "cat")
	state := func() string {
		return w.Tmux("show-options", "-g", ";", "show-options", "-gw", ";", "show-options", "-s", ";", "show-environment", "-g",
			";", "show-hooks", "-g", ";", "list-buffers", ";", "list-clients")
	}
	before := state()
	w.exits(w.kickOff("codex", "a", "hello"), 0)
	w.equal("global state", state(), before)
	w.equal("sessions", w.Tmux("list-sessions", "-F", "#S"), "mine\nrc-a")
}

// tmuxClients counts the clients of the world's own tmux server.
func (w world) tmuxClients() (count int) {
	w.t.Helper()
	for line := range strings.Lines(w.read("clients")) {
		if proc.Alive(w.number(line)) {
			count++
		}
	}
	return count
}

// noteTmuxClients makes each tmux client leave its pid for tmuxClients.
func (w world) noteTmuxClients() {
	path := w.Command("tmux").Path
	w.Install("tmux", w.WriteFile("noting-tmux", fmt.Sprintf("#!/bin/sh\necho $$ >> \"$HOME/clients\"\nexec %q \"$@\"\n", path)))
}

func TestForkStormAfterAStall(t *testing.T) {
	w := newWorld(t)
	w.noteTmuxClients()
	var many []string
	for i := range 59 {
		many = append(many, "new-session", "-d", "-s", "rc-idle"+strconv.Itoa(i), "cat", ";")
	}
	w.Tmux(many...)
	// Polling is the mode in which a hub has most reason to call.
	w.Setenv("SHED_RC_HUB_WATCH", "poll")
	w.Setenv("SHED_RC_HUB_ACTIVE_MS", "100")
	w.shell("a")
	events := w.Subscribe()
	server := w.number(w.Tmux("display-message", "-p", "#{pid}"))
	w.check(syscall.Kill(server, syscall.SIGSTOP))
	before := strings.Count(w.read("clients"), "\n")

	// These take the four seconds in which a call to tmux times out.
	list, kill := w.start("list", "list"), w.start("kill", "kill", "a")
	for output, cmd := range map[string]*exec.Cmd{"list": list, "kill": kill} {
		_ = cmd.Wait() // the code is checked
		w.exits(rig.Result{Code: cmd.ProcessState.ExitCode(), Stderr: w.read(output)}, 1, "does not answer")
	}
	w.awaitFile(".shed-rc-hub/hub.log", "cannot read tmux")
	if started := strings.Count(w.read("clients"), "\n") - before; started > 6 || w.tmuxClients() > 1 {
		t.Errorf("%d tmux clients were started in the stall, and %d are left", started, w.tmuxClients())
	}
	w.equal("sessions in the stall", len(rig.Fetch[wire.Sessions](w.World, "/v1/sessions").Sessions), 60)

	w.check(syscall.Kill(server, syscall.SIGCONT))
	w.equal("reply", w.Must("send", "a", "echo $((6*7))", "--wait"), "42\n")
	w.equal("sessions after it", len(w.list()), 60)
	if slices.ContainsFunc(events(), func(e rig.Event) bool { return strings.Contains(e.Data, `"session":null`) }) {
		t.Error("a session was reported gone")
	}
}

func TestTmuxClientsPileUp(t *testing.T) {
	w := newWorld(t, "codex")
	w.Tmux("new-session", "-d", "-s", "mine", "cat")
	w.noteTmuxClients()
	w.exits(w.kickOff("codex", "a", "hello"), 0)
	feed := w.AwaitRow("a", "assistant/text: heard: hello")
	for range 10 {
		w.KillHub()
		w.Must("serve", "--detach")
		w.equal("the new hub's feed", w.AwaitRow("a", "assistant/text: heard: hello"), feed)
	}
	w.KillHub()
	w.await("the clients to end", func() bool { return w.tmuxClients() == 0 })
	w.equal("attached clients", w.Tmux("list-clients"), "")
	w.equal("starts of the agent", len(w.recorded("a", fakeagent.Workdir)), 1)
}
