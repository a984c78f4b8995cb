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
	// steeredAt is when this hub last gave the agent a message, and endedAt when a
	// turn last ended. Agents are slow to own up to a new turn, and whoever waits
	// must not take the old one's end for the new one's.
	steeredAt, endedAt time.Time
}

// trusted is the verdict, unless its evidence has gone.
func (s *signals) trusted() lanes.Verdict {
	if s.verdict.Link == lanes.LinkDown {
		return lanes.Verdict{}
	}
	return s.verdict
}

// activity merges the signals, best first: an open ask, a prompt just sent, the
// agent's title once its records have fallen silent, the records, and last
// whether the pane moves. by names the one that decided.
func (s *signals) activity(now time.Time, quiet time.Duration) (activity wire.Activity, by string) {
	reading, verdict := &s.session.Reading, s.trusted()
	silence := now.Sub(verdict.At)
	switch {
	case s.state.Blocking():
		return "", ""
	case len(verdict.Asks) > 0:
		return wire.NeedsApproval, "the agent's own request"
	// A link tells of an ask's end before the screen does.
	case s.asking != nil && (verdict.Link != lanes.LinkUp || silence >= screenLag):
		return wire.NeedsApproval, string(s.asking.Kind) + " on the screen"
	case now.Sub(s.sentAt()) < quiet && s.endedAt.Before(s.sentAt()) && verdict.Activity != wire.NeedsApproval:
		return wire.Working, "a prompt that was just sent"
	case reading.Stated != "" && (verdict.Activity == "" || silence >= screenLag):
		return reading.Stated, "the terminal's title"
	case verdict.Activity != "" && (verdict.Activity != wire.Working || silence < workingGrace || verdict.Link == lanes.LinkUp):
		return verdict.Activity, "the agent's records"
	case reading.Busy:
		return wire.Working, "a running turn on the screen"
	case now.Sub(s.movedAt) < quiet:
		return wire.Working, "a changing screen"
	case reading.Waiting:
		return wire.NeedsInput, "a still screen with a prompt"
	default:
		return wire.Idle, "a still screen"
	}
}

func (s *signals) sentAt() time.Time {
	if typed := s.session.Source.SentAt; typed.After(s.steeredAt) {
		return typed
	}
	return s.steeredAt
}

// nextChange returns how soon the clock alone may change the activity.
func (s *signals) nextChange(now time.Time, quiet time.Duration) (wait time.Duration, ok bool) {
	for _, at := range []time.Time{s.movedAt.Add(quiet), s.sentAt().Add(quiet), s.verdict.At.Add(screenLag), s.verdict.At.Add(workingGrace)} {
		if until := at.Sub(now); until > 0 && (!ok || until < wait) {
			wait, ok = until, true
		}
	}
	return wait, ok
}
