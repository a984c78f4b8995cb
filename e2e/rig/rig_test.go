package rig

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestMain(m *testing.M) { Main(m) }

func TestLoginShellFindsInstalledProgramsButNoAgent(t *testing.T) {
	w := New(t)
	w.Install("greet", w.WriteFile("greet.sh", "#!/bin/sh\necho hello\n"))

	got := w.run("", "bash", "-lc", "greet; command -v codex claude opencode cursor-agent")
	if got.Stdout != "hello\n" {
		t.Errorf("got %+v, want only the greeting", got)
	}
}

func TestWorldEndsItsOwnProcessesOnly(t *testing.T) {
	bystander := New(t)
	bystander.StartSession("a", bystander.Home, "echo alive; exec cat")

	var home string
	t.Run("world", func(t *testing.T) {
		w := New(t)
		home = w.Home
		w.StartSession("a", w.Home, "trap '' HUP; sleep 600 & echo started; wait")
		w.AwaitScreen("a", "started")
	})

	all, err := processEnvironments()
	check(t, err)
	for pid, env := range all {
		if strings.Contains(strings.Join(env, " "), "HOME="+home) {
			t.Errorf("process %d outlived its world", pid)
		}
	}
	if _, err := os.Stat(home); err == nil {
		t.Errorf("%s outlived its world", home)
	}
	bystander.AwaitScreen("a", "alive")
}

func TestSSHReachesTheWorldWithABareEnvironment(t *testing.T) {
	w := New(t)
	path := w.bareEnv["PATH"]

	got := w.startSSH(t, path).Run("input", `echo "$PWD $TMUX_TMPDIR $SHED_RC_HUB_ADDR $PATH [$LANG$LC_ALL]"; cat >&2; exit 3`)
	want := Result{
		Stdout: fmt.Sprintf("%s %s %s %s []\n", w.Home, w.env["TMUX_TMPDIR"], w.HubAddr, path),
		Stderr: "input",
		Code:   3,
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
