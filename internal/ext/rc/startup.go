package rc

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/userfile"
	"shed-ext-rc/internal/wire"
)

const (
	// urlPatience is how long a ready session is given to print its link.
	urlPatience = 5 * time.Second
	// deafFor is how long an agent may drop keys after drawing a dialog. Nothing
	// on the screen says when that is over.
	deafFor = 400 * time.Millisecond
	// keyPatience is how long a key may take to show.
	keyPatience = 2 * time.Second
	maxArrows   = 4
)

// kickOff waits for a new session to start, and then sends it the prompt, if any.
func (m *Machine) kickOff(ctx context.Context, info wire.Session, consented []lanes.DialogKind, prompt string, began time.Time) (*wire.Session, error) {
	ctx, cancel := context.WithDeadline(ctx, began.Add(kickoffDeadline))
	defer cancel()
	s, err := m.awaitStart(ctx, &info, append(consented, lanes.Trust), began.Add(startPatience))
	switch {
	case errors.Is(err, ErrNotFound):
		info.State, err = wire.Dead, errors.New("the agent has exited")
	case err != nil && prompt == "":
		return nil, fmt.Errorf("session %s was created, but: %w", info.Slug, err)
	case err == nil:
		info, err = s.Info, s.Usable()
	}
	if prompt == "" {
		if err != nil {
			m.Warn("%v", err)
		}
		return &info, nil
	}
	if err == nil {
		err = m.Deliver(ctx, Delivery{Slug: info.Slug, SessionID: info.ID, Text: prompt})
	}
	if err != nil {
		info.Kickoff = wire.Undelivered
		return &info, m.undelivered(&info, prompt, err)
	}
	info.Kickoff = wire.Delivered
	return &info, nil
}

// undelivered saves a prompt, and says what happened and how to send it later.
func (m *Machine) undelivered(info *wire.Session, prompt string, reason error) error {
	path := filepath.Join(m.StateDir, "undelivered", fmt.Sprintf("%s-%.8s.txt", info.Slug, info.ID))
	next := fmt.Sprintf("It is saved. To send it once the session is ready:\n  shed-ext-rc prompt --slug %s < %s", info.Slug, shellescape.Quote(path))
	if err := userfile.Write(path, []byte(prompt+"\n"), 0o600); err != nil {
		next = fmt.Sprintf("It could not be saved either: %v", err)
	}
	// The reason is quoted, not wrapped: its class would suggest that nothing was created.
	return fmt.Errorf("session %s was created, but its kickoff was not delivered: %s\n%s", info.Slug, reason.Error(), next)
}

// awaitStart accepts each consented dialog once, and returns the session when it
// has settled or the deadline has passed.
func (m *Machine) awaitStart(ctx context.Context, info *wire.Session, consented []lanes.DialogKind, deadline time.Time) (*Session, error) {
	var accepted []lanes.DialogKind
	shows := func(s *Session, kinds []lanes.DialogKind) bool {
		return s.Reading.Dialog != nil && slices.Contains(kinds, s.Reading.Dialog.Kind)
	}
	for {
		s, ok, err := m.await(ctx, info, time.Until(deadline), func(s *Session) bool {
			return !shows(s, accepted) && (shows(s, consented) || s.Info.State != wire.Starting)
		})
		if !ok {
			return s, err
		}
		if !shows(s, consented) {
			return m.awaitURL(ctx, s, min(urlPatience, time.Until(deadline)))
		}
		accepted = append(accepted, s.Reading.Dialog.Kind)
		if err := m.accept(ctx, info.Slug, s.Reading.Dialog.Kind); err != nil {
			m.Warn("%v", err)
		}
	}
}

func (m *Machine) awaitURL(ctx context.Context, s *Session, patience time.Duration) (*Session, error) {
	done := func(s *Session) bool { return !s.Kind.HasURL || s.Info.URL != "" || s.Info.State.Blocking() }
	if done(s) {
		return s, nil
	}
	s, _, err := m.await(ctx, &s.Info, patience, done)
	return s, err
}

// passTrust stays with a new session until its trust dialog is behind it.
func (m *Machine) passTrust(ctx context.Context, info *wire.Session, deadline time.Time) {
	_, shown, err := m.await(ctx, info, time.Until(deadline), func(s *Session) bool {
		return s.Reading.Dialog != nil || s.Info.State != wire.Starting
	})
	if shown {
		err = m.AcceptTrust(ctx, info.Slug)
	} else if err == nil {
		err = errors.New("the agent is slow to start")
	}
	if err != nil && !errors.Is(err, ErrNotFound) {
		m.Warn("%v; if it stops in needs-trust, run: shed-ext-rc accept-trust %s", err, info.Slug)
	}
}

// AcceptTrust answers yes to a trust dialog, and does nothing if none is up.
func (m *Machine) AcceptTrust(ctx context.Context, slug string) error {
	return m.accept(ctx, slug, lanes.Trust)
}

// accept moves a dialog's pointer to yes, sees it there, and presses Enter once.
func (m *Machine) accept(ctx context.Context, slug string, kind lanes.DialogKind) error {
	nextKey := func(s *Session) string {
		if s.Reading.Dialog == nil || s.Reading.Dialog.Kind != kind {
			return ""
		}
		return s.Reading.Dialog.TowardYes
	}
	return m.Operate(ctx, slug, func(t *Terminal) error {
		key, patience := nextKey(t.session), deafFor
		for presses := 0; key != ""; presses++ {
			if presses == maxArrows {
				return fmt.Errorf("the agent is showing %s that does not follow the arrow keys; %s", kind, t.session.attachHint())
			}
			if _, err := t.await(ctx, patience, func(s *Session) bool { return nextKey(s) != key }); err != nil {
				return err
			}
			if key, patience = nextKey(t.session), keyPatience; key == "" {
				break // a person was quicker
			}
			if err := t.Press(ctx, key); err != nil {
				return err
			}
			if key == "Enter" {
				// Keeping the keyboard until the dialog has gone keeps a second Enter away.
				_, _ = t.await(ctx, keyPatience, func(s *Session) bool { return nextKey(s) == "" })
				break
			}
		}
		return nil
	})
}
