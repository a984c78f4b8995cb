package hub

import (
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// look is the latest snapshot of a session, with what the ones before it add.
// A frame can be caught half drawn, so a dialog, its end and a fall back to
// starting each count only when two snapshots in a row show them.
type look struct {
	session *rc.Session
	state   wire.State
	// asking is the approval or question that is waiting for a person.
	asking *lanes.Dialog
	// movedAt is when the screen last changed in more than a spinner.
	movedAt     time.Time
	fingerprint uint64
}

func firstLook(s *rc.Session) look {
	// tmux knows the second of the last output, so a new hub does not take
	// every still pane for a working one.
	movedAt := s.Source.At
	if still := time.Since(time.Unix(s.Source.Activity+1, 0)); still > 0 {
		movedAt = movedAt.Add(-still)
	}
	return look{session: s, state: s.Info.State, asking: askingIn(s), movedAt: movedAt, fingerprint: s.Pane.Screen.Fingerprint()}
}

// then returns the look that follows l, and whether it differs in more than a spinner.
func (l look) then(s *rc.Session) (next look, changed bool) {
	before := l.session
	l.session = s
	if s.Source.Screen != before.Source.Screen {
		if fingerprint := s.Pane.Screen.Fingerprint(); fingerprint != l.fingerprint {
			l.fingerprint, l.movedAt, changed = fingerprint, s.Source.At, true
		}
	}
	sameState := s.Info.State == before.Info.State
	if sameState || s.Info.State != wire.Starting {
		l.state = s.Info.State
	}
	sameDialog := sameAsk(askingIn(s), askingIn(before))
	if sameDialog || l.state.Blocking() {
		l.asking = askingIn(s)
	}
	return l, changed || !sameState || !sameDialog || s.Reading.Stated != before.Reading.Stated
}

func askingIn(s *rc.Session) *lanes.Dialog {
	if d := s.Reading.Dialog; d.Asks() {
		return d
	}
	return nil
}

func sameAsk(a, b *lanes.Dialog) bool {
	return a == b || a != nil && b != nil && a.Kind == b.Kind && a.Summary == b.Summary
}
