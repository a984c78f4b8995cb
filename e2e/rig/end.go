package rig

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// end tears the world down, leaving evidence in the log of a failed test.
func (w *World) end() {
	if w.tb.Failed() {
		w.logEvidence()
	}
	if err := endProcesses(w.root); err != nil {
		w.tb.Error(err)
	}
	w.reportRaces()
	if err := os.RemoveAll(w.root); err != nil {
		w.tb.Error(err)
	}
}

func (w *World) logEvidence() {
	// The test may have left the tmux server stopped.
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	tmux := func(args ...string) string {
		out, _ := w.command(ctx, "tmux", append([]string{"-u"}, args...)...).Output()
		return string(out)
	}
	for line := range strings.Lines(tmux("list-panes", "-a", "-F", "#{pane_id} #{session_name}, titled #{pane_title}")) {
		id, description, _ := strings.Cut(line, " ")
		w.tb.Logf("screen of %s%s", description, strings.TrimRight(tmux("capture-pane", "-p", "-t", id), "\n"))
	}
	if log, err := os.ReadFile(filepath.Join(w.Home, ".shed-rc-hub", "hub.log")); err == nil {
		w.tb.Logf("hub.log:\n%s", log)
	}
	if w.Model != nil {
		w.tb.Logf("prompts that reached the model: %.200q", w.Model.Prompts())
	}
}

// raceLogPrefix is where the race detector writes, adding a pid. A detached
// hub has no stderr or exit code that the test would see.
func (w *World) raceLogPrefix() string { return filepath.Join(w.root, "race") }

func (w *World) reportRaces() {
	logs, _ := filepath.Glob(w.raceLogPrefix() + ".*") // Fails only on a bad pattern.
	for _, log := range logs {
		report, err := os.ReadFile(log)
		check(w.tb, err)
		w.tb.Errorf("a process in the world had a data race:\n%s", report)
	}
}
