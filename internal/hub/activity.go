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

// activity merges the signals, best first: a dialog, the agent's title once its
// records have fallen silent, the records, and last whether the pane moves.
func (s *signals) activity(now time.Time, quiet time.Duration) wire.Activity {
	reading, silence := &s.session.Reading, now.Sub(s.verdict.At)
	switch {
	case s.state.Blocking():
		return ""
	case s.asking != nil:
		return wire.NeedsApproval
	case reading.Stated != "" && (s.verdict.Activity == "" || silence >= screenLag):
		return reading.Stated
	case s.verdict.Activity != "" && (s.verdict.Activity != wire.Working || silence < workingGrace):
		return s.verdict.Activity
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
