package bench

import (
	"strings"
	"testing"
	"time"

	"shed-ext-rc/internal/wire"
)

const askedCommand = "make test"

func benchApprovals(b *testing.B) { forKinds(b, roundTrip, "claude-live", "opencode", "codex-live") }

func roundTrip(w *world, kind string) {
	asker, yes := only, map[string]string{"claude-live": `"allow"`, "opencode": `"once"`, "codex-live": `"accept"`}[kind]
	if kind == "codex-live" {
		asker += serverSuffix
	}
	events := w.subscribe()
	defer events.Close()
	w.cue(only, cueBegin, holdPrompt)
	var there, back series
	total := sample(41, func(int) time.Duration {
		w.AwaitActivity(only, wire.Working)
		rest()
		asked := events.delay(w.cue(asker, cueAsk, askedCommand), only, wire.EventActivity, string(wire.NeedsApproval))
		id := w.pendingID(only)
		rest()
		start := time.Now()
		w.call("POST /v1/sessions/"+only+"/approvals/"+id, encode(wire.DecisionRequest{Decision: wire.Allow}))
		decided := w.answered(asker, yes).Sub(start)
		there.add(asked)
		back.add(decided)
		return asked + decided
	})
	report(w.b,
		row{measure: kind + ": an approval's round trip", unit: "ms", ours: total.median(), limit: 25},
		row{measure: "  ask to event", unit: "ms", ours: there.median()},
		row{measure: "  decision to agent", unit: "ms", ours: back.median()})
}

// pendingID waits for a session's one approval or question.
func (w *world) pendingID(slug string) string {
	s := w.AwaitSession(slug, "to ask one thing", func(s wire.Session) bool { return len(s.PendingApprovals)+len(s.PendingQuestions) == 1 })
	if len(s.PendingQuestions) > 0 {
		return s.PendingQuestions[0].ID
	}
	w.expect(s.PendingApprovals[0].Tool.Detail == askedCommand, "the approval is of %+v", s.PendingApprovals[0].Tool)
	return s.PendingApprovals[0].ID
}

// answered returns when a stand-in had the answer to its ask.
func (w *world) answered(name, want string) time.Time {
	w.b.Helper()
	n := w.hear(name, saidAnswered)
	w.expect(strings.Contains(n.Text, want), "%s was answered %q, want %s", name, n.Text, want)
	return n.At
}
