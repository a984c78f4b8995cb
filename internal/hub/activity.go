package hub

import (
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	// workingGrace is how long a turn may go without a record, as in a long
	// silent tool call, before the screen is believed instead.
	workingGrace = 120 * time.Second
	// screenLag is how far our last look at a pane can trail the agent's records.
	screenLag = 3 * time.Second
)

// signals is all that is known of what a session is doing.
type signals struct {
	look
	verdict lanes.Verdict
}

// trusted is the verdict, unless its evidence has gone.
func (s *signals) trusted() lanes.Verdict {
	if s.verdict.Link == lanes.LinkDown {
		return lanes.Verdict{}
	}
	return s.verdict
}

// activity merges the signals, best first: an open ask, the agent's title once
// its records have fallen silent, the records, and last whether the pane moves.
func (s *signals) activity(now time.Time, quiet time.Duration) wire.Activity {
	reading, verdict := &s.session.Reading, s.trusted()
	silence := now.Sub(verdict.At)
	switch {
	case s.state.Blocking():
		return ""
	case len(verdict.Asks) > 0:
		return wire.NeedsApproval
	// A link tells of an ask's end before the screen does.
	case s.asking != nil && (verdict.Link != lanes.LinkUp || silence >= screenLag):
		return wire.NeedsApproval
	case reading.Stated != "" && (verdict.Activity == "" || silence >= screenLag):
		return reading.Stated
	case verdict.Activity != "" && (verdict.Activity != wire.Working || silence < workingGrace || verdict.Link == lanes.LinkUp):
		return verdict.Activity
	case reading.Busy || now.Sub(s.movedAt) < quiet:
		return wire.Working
	case reading.Waiting:
		return wire.NeedsInput
	default:
		return wire.Idle
	}
}

// nextChange returns how soon the clock alone may change the activity.
func (s *signals) nextChange(now time.Time, quiet time.Duration) (wait time.Duration, ok bool) {
	for _, at := range []time.Time{s.movedAt.Add(quiet), s.verdict.At.Add(screenLag), s.verdict.At.Add(workingGrace)} {
		if until := at.Sub(now); until > 0 && (!ok || until < wait) {
			wait, ok = until, true
		}
	}
	return wait, ok
}
