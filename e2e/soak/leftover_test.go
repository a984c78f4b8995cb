package soak

import (
	"slices"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
)

// A random moment may miss this one: the sender dies just before Enter.
func TestSenderIsKilledBeforeEnter(t *testing.T) {
	t.Parallel()
	agents := map[string]rig.Agent{"claude-live": rig.Claude}
	if *full {
		agents["codex"], agents["opencode"] = rig.Codex, rig.Opencode
	}
	for kind, agent := range agents {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w := world{World: rig.New(t, rig.WithAgents(agent)), t: t}
			w.Create(kind, "a", "--workdir", w.GitDir("project"))
			tmux := strings.TrimSpace(w.Exec("", "sh", "-c", "command -v tmux").Stdout)
			w.WriteFile("fatal/tmux", `#!/bin/sh
case $* in *show-environment*) exec `+tmux+` "$@"; esac
script=$(cat)
case $script in *Enter*) kill -KILL $PPID; exit; esac
printf '%s\n' "$script" | `+tmux+` "$@"
`)
			var want []string
			for _, lost := range []string{"a few words", strings.Repeat("some rows of words ", 15) + "end", strings.Repeat("a long paste\n", 300) + "end"} {
				// Mid-turn, or just after a prompt, opencode is not typed into.
				w.await("the turn to end on the screen", func() bool { return !strings.Contains(w.Screen("a"), "interrupt") })
				w.Tmux("set-option", "-pu", "-t", rig.Target("a"), "@shed_sent")
				killed := w.Exec(lost, "sh", "-c", `PATH=$HOME/fatal:$PATH exec "$0" prompt a`, rig.Binary(t))
				w.require(killed.Code == -1, "the sender was not killed: %+v", killed)
				want = append(want, "SAY:next"+strings.Repeat("!", len(want)))
				w.Must("send", "a", want[len(want)-1], "--wait")
				w.require(slices.Equal(w.Model.Prompts(), want), "the model has had %.200q", w.Model.Prompts())
			}
		})
	}
}
