package hub

import (
	"slices"
	"testing"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/wire"
)

const quiet = 4 * time.Second

func showing(reading lanes.Reading) *rc.Session {
	return &rc.Session{Info: wire.Session{State: reading.State}, Reading: reading, Pane: &lanes.Pane{}, Source: &tmux.Pane{}}
}

func TestActivityMerge(t *testing.T) {
	now := time.Now()
	said := func(activity wire.Activity, ago time.Duration) lanes.Verdict {
		return lanes.Verdict{Activity: activity, At: now.Add(-ago)}
	}
	plain, waiting := lanes.Reading{State: wire.Ready}, lanes.AtComposer("", false)
	titled := lanes.Reading{State: wire.Ready, Stated: wire.NeedsInput}
	for name, c := range map[string]struct {
		reading lanes.Reading
		moving  bool
		verdict lanes.Verdict
		want    wire.Activity
	}{
		"moving pane":                   {plain, true, lanes.Verdict{}, wire.Working},
		"still pane":                    {plain, false, lanes.Verdict{}, wire.Idle},
		"still pane at its prompt":      {waiting, false, lanes.Verdict{}, wire.NeedsInput},
		"still pane that shows a turn":  {lanes.AtComposer("", true), false, lanes.Verdict{}, wire.Working},
		"settled verdict lasts":         {plain, true, said(wire.NeedsInput, time.Hour), wire.NeedsInput},
		"silent tool call":              {waiting, false, said(wire.Working, 119*time.Second), wire.Working},
		"expired turn, still pane":      {waiting, false, said(wire.Working, 121*time.Second), wire.NeedsInput},
		"expired turn, moving pane":     {waiting, true, said(wire.Working, time.Hour), wire.Working},
		"title before any record":       {titled, true, lanes.Verdict{}, wire.NeedsInput},
		"fresh record beats title":      {titled, false, said(wire.Working, time.Second), wire.Working},
		"title ends a turn left open":   {titled, false, said(wire.Working, screenLag), wire.NeedsInput},
		"dialog beats records":          {lanes.AtDialog(lanes.Approval, ""), true, said(wire.Working, 0), wire.NeedsApproval},
		"question needs a person":       {lanes.AtDialog(lanes.Question, ""), false, said(wire.Working, 0), wire.NeedsApproval},
		"blocking state hides activity": {lanes.Reading{State: wire.Dead}, true, said(wire.Working, 0), ""},
	} {
		s := signals{look: firstLook(showing(c.reading)), verdict: c.verdict}
		if s.movedAt = now.Add(-quiet); c.moving {
			s.movedAt = now
		}
		if got, _ := s.activity(now, quiet); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		// The timer must fire no later than the clock changes the answer.
		wait, ok := s.nextChange(now, quiet)
		if !ok {
			wait = 24 * time.Hour
		}
		if got, _ := s.activity(now.Add(wait-time.Millisecond), quiet); got != c.want {
			t.Errorf("%s: became %q before the timer, at %v", name, got, wait)
		}
	}
}

func TestOneOddFrameChangesNothing(t *testing.T) {
	ready, blank := lanes.AtComposer("", false), lanes.Reading{State: wire.Starting}
	l := firstLook(showing(ready))
	for _, reading := range []lanes.Reading{blank, ready, lanes.AtDialog(lanes.Approval, "rm"), ready} {
		var changed bool
		if l, changed = l.then(showing(reading)); l.state != wire.Ready || l.asking != nil || !changed {
			t.Fatalf("after %+v: state %s, asking %v, changed %v", reading, l.state, l.asking, changed)
		}
	}
}

func TestEpisodes(t *testing.T) {
	ready, dead := lanes.AtComposer("", false), lanes.Reading{State: wire.Dead}
	first, second := lanes.AtDialog(lanes.Approval, "rm"), lanes.AtDialog(lanes.Approval, "mv")
	question := lanes.AtDialog(lanes.Question, "")
	var e episodes
	var got []string
	l := firstLook(showing(ready))
	for _, reading := range []lanes.Reading{first, first, ready, first, first, second, second, question, question, first, first, dead} {
		l, _ = l.then(showing(reading))
		for _, row := range e.follow(&l, time.Now()) {
			got = append(got, row.Approval.ID+" "+row.Approval.Status+" "+row.Text)
		}
	}
	want := []string{"pane-1 pending rm", "pane-1 resolved rm", "pane-2 pending mv", "pane-2 resolved mv", "pane-3 pending rm"}
	if !slices.Equal(got, want) || e.pending() != nil {
		t.Errorf("got %q, with %v pending", got, e.pending())
	}
}
