package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAgentsFollowTheScript(t *testing.T) {
	for _, tc := range []struct {
		agent          Agent
		command, ready string
	}{
		{Codex, "codex --no-daemon", "scripted default"},
		{Claude, "claude --permission-mode default", "manual mode on"},
		{Opencode, "opencode", "Build · Scripted"},
	} {
		t.Run(tc.agent.program, func(t *testing.T) {
			t.Parallel()
			w := New(t, WithAgents(tc.agent))
			dir := w.Dir("project")
			if tc.agent.program == "claude" {
				skipClaudeDialogs(w, dir)
			}
			w.StartSession("a", dir, tc.command)
			w.AwaitScreen("a", tc.ready)

			w.Paste("a", "HOLD")
			w.Press("a", "Enter")
			w.AwaitScreen("a", "holding")
			w.Model.Release()
			w.AwaitScreen("a", "released")

			if got, want := w.Model.Prompts(), []string{"HOLD"}; !slices.Equal(got, want) {
				t.Errorf("the model got %q, want %q", got, want)
			}
		})
	}
}

func skipClaudeDialogs(w *World, dir string) {
	path := filepath.Join(w.Home, ".claude.json")
	config, err := os.ReadFile(path)
	check(w.tb, err)
	const answers = `{"hasCompletedOnboarding":true,"projects":{%q:{"hasTrustDialogAccepted":true}},%s`
	w.WriteFile(path, fmt.Sprintf(answers, dir, config[len("{"):]))
}
