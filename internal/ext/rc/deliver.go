package rc

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const (
	// redrawPatience lets a half-drawn frame finish before it is held against a send.
	redrawPatience = 300 * time.Millisecond
	echoPatience   = 4 * time.Second
	submitPatience = 5 * time.Second
	// rejectPatience is spent in full on a command that works, as nothing says so.
	rejectPatience = 500 * time.Millisecond

	// A text up to this size is sure to fit in a composer, and is checked whole.
	// Of a longer one the lead is sent and checked first, and then the end.
	wholeBytes, wholeNewlines = 140, 1
	leadRunes                 = 16
	// cookedLine is the longest line that a line-buffered terminal surely keeps.
	cookedLine = 1000
)

// Delivery is text for a session's terminal.
type Delivery struct {
	Slug string
	// SessionID, if set, must be the session's.
	SessionID string
	// Text has been through CheckPrompt.
	Text string
	// Gate, if set, may refuse the session as it is just before typing.
	Gate func(*Session) error
}

// Deliver is the one way that text reaches a terminal. The text arrives whole,
// once and submitted, or the error says how far it got. Each step waits to be
// seen on the screen, and Enter is never pressed twice.
func (m *Machine) Deliver(ctx context.Context, d Delivery) error {
	return m.Operate(ctx, d.Slug, func(t *Terminal) error { return t.deliver(ctx, d) })
}

func (t *Terminal) deliver(ctx context.Context, d Delivery) error {
	if err := t.admit(ctx, d); err != nil {
		return err
	}
	s := t.session
	pieces, err := pastes(s.Kind, d.Text)
	if err != nil {
		return err
	}
	if s.Reading.Composer.Blind {
		return t.typeBlind(ctx, pieces)
	}
	if taken, err := t.interject(ctx, d.Text); taken || err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	named := func() string { return "" }
	if agent, ok := s.Kind.Agent.(lanes.Pinner); ok {
		named = agent.Listen(ctx, s.Pane)
	}
	if err := t.fill(ctx, pieces); err != nil {
		return err
	}
	if err := t.submit(ctx); err != nil {
		return err
	}
	if id := named(); id != "" {
		_ = t.machine.Pin(ctx, s, id) // the text has arrived, whatever becomes of this
	}
	return t.rejection(ctx, d.Text)
}

// rejection tells of a text that was taken for a command, which does not exist.
func (t *Terminal) rejection(ctx context.Context, prompt string) (rejection error) {
	agent, ok := t.session.Kind.Agent.(lanes.Commander)
	if prompt = strings.TrimSpace(prompt); !ok || !strings.HasPrefix(prompt, "/") {
		return nil
	}
	command := strings.Fields(prompt)[0]
	_, _ = t.await(ctx, rejectPatience, func(s *Session) bool { // a command may end the session
		rejection = agent.Rejection(s.Pane, command)
		return rejection != nil || s.Reading.Composer == nil
	})
	return rejection
}

func (t *Terminal) interject(ctx context.Context, prompt string) (taken bool, err error) {
	if agent, ok := t.session.Kind.Agent.(lanes.Interjector); ok {
		taken, err = agent.Interject(ctx, t.session.Pane, prompt)
	}
	if errors.Is(err, lanes.ErrMidTurn) {
		return false, Errorf(ErrRefused, "%v", err)
	}
	if taken {
		_ = t.tmux.Stamp(ctx, t.session.Source) // the text has arrived, whatever becomes of this
	}
	return taken, err
}

func pastes(kind *Kind, prompt string) ([]string, error) {
	pieces, err := kind.Agent.Pastes(prompt)
	if err != nil {
		return nil, Errorf(ErrInvalid, "%v", err)
	}
	return pieces, nil
}

// admit says why the session may not be typed into now, if it may not.
func (t *Terminal) admit(ctx context.Context, d Delivery) error {
	switch s := t.session; {
	case d.SessionID != "" && d.SessionID != s.Info.ID:
		return Errorf(ErrNotFound, "session %s has been replaced: its id is no longer %s", d.Slug, d.SessionID)
	case !s.Kind.Typed:
		return Errorf(ErrInvalid, "a session of kind %s takes no prompts", s.Info.Kind)
	}
	if err := t.eraseLeftover(ctx); err != nil {
		return err
	}
	decided := func(s *Session) bool { return s.free() == nil || s.showsDialog() || s.Info.State.Blocking() }
	if !decided(t.session) {
		if _, err := t.await(ctx, redrawPatience, decided); err != nil {
			return err
		}
	}
	if err := t.session.free(); err != nil || d.Gate == nil {
		return err
	}
	return d.Gate(t.session)
}

// Usable says what keeps the session from taking a prompt, if anything does.
func (s *Session) Usable() error {
	switch {
	case s.Info.State == wire.Dead:
		return Errorf(ErrRefused, "%s", s.LastWords())
	case s.Reading.Dialog != nil && !s.showsDialog():
		return Errorf(ErrRefused, "the agent is showing a menu, or a screen that this release does not know; %s", s.attachHint())
	case s.Reading.Dialog != nil:
		return Errorf(ErrRefused, "the agent is showing %s, which typed text would answer; %s", s.Reading.Dialog.Kind, s.attachHint())
	case s.Info.State != wire.Ready:
		return Errorf(ErrRefused, "the session's state is %s, not ready; %s", s.Info.State, s.attachHint())
	}
	return nil
}

// free is Usable, and with an empty composer.
func (s *Session) free() error {
	switch err := s.Usable(); {
	case err != nil:
		return err
	case s.Reading.Composer == nil:
		return Errorf(ErrRefused, "the agent's prompt is not on its screen; %s", s.attachHint())
	case s.Reading.Composer.Draft != "":
		return Errorf(ErrRefused, "the prompt holds unsent text (%q), which would be sent too; %s", text.Preview(s.Reading.Composer.Draft), s.attachHint())
	}
	return nil
}

// showsDialog leaves out menus, which a half-drawn frame can pass for.
func (s *Session) showsDialog() bool {
	return s.Reading.Dialog != nil && s.Reading.Dialog.Kind != lanes.Menu
}

func (s *Session) attachHint() string {
	return "see to it with `shed-ext-rc attach " + s.Info.Slug + "`"
}

// expect waits for the composer's draft to pass a test. A dialog or an exit ends
// the wait early.
func (t *Terminal) expect(ctx context.Context, patience time.Duration, test func(draft string) bool) (passed bool, err error) {
	_, err = t.await(ctx, patience, func(s *Session) bool {
		passed = s.Reading.Composer != nil && test(s.Reading.Composer.Draft)
		return passed || s.Info.State == wire.Dead || s.showsDialog()
	})
	return passed, err
}

// fill pastes the text and sees it in the composer.
func (t *Terminal) fill(ctx context.Context, pieces []string) error {
	whole := strings.Join(pieces, "")
	trace := traceOf(whole)
	if len(whole) <= wholeBytes && strings.Count(whole, "\n") <= wholeNewlines {
		return t.paste(ctx, trace, pieces, showsAll(whole))
	}
	// An agent that is not listening yet loses the lead, and not half of the text.
	if lead := leadOf(pieces[0]); lead != "" {
		if err := t.paste(ctx, trace, []string{lead}, showsAll(lead)); err != nil {
			return err
		}
		pieces[0] = pieces[0][len(lead):]
	}
	return t.paste(ctx, trace, pieces, showsEnd(whole, t.session.Reading.Composer.Draft))
}

func (t *Terminal) paste(ctx context.Context, trace string, pieces []string, shown func(draft string) bool) error {
	if err := t.tmux.Paste(ctx, t.session.Source, trace, pieces); err != nil {
		return err
	}
	passed, err := t.expect(ctx, echoPatience, shown)
	if err != nil || passed {
		return err
	}
	if reason := t.session.Usable(); reason != nil {
		return errors.New("the text was pasted but not submitted: " + reason.Error())
	}
	return errors.New("the text was pasted but not submitted, as the agent's prompt does not show it whole; " + t.session.attachHint())
}

func (t *Terminal) submit(ctx context.Context) error {
	if err := t.tmux.Submit(ctx, t.session.Source); err != nil {
		return err
	}
	emptied, err := t.expect(ctx, submitPatience, func(draft string) bool { return draft == "" })
	switch {
	case errors.Is(err, ErrNotFound), err == nil && t.session.Info.State == wire.Dead:
		return errors.New("the agent exited as the text was submitted")
	case err != nil:
		return fmt.Errorf("the text was submitted, and may have been taken, but: %w", err)
	case emptied, t.session.Reading.Dialog != nil, t.session.Info.State.Blocking():
		return nil
	}
	return errors.New("the agent has not shown that it took the text, and may yet do so; before sending it again, " + t.session.attachHint())
}

// typeBlind is for plain terminals, where nothing need echo.
func (t *Terminal) typeBlind(ctx context.Context, pieces []string) error {
	if longestLine(pieces) > cookedLine {
		raw, err := t.await(ctx, echoPatience, func(s *Session) bool { return !s.Source.LineBuffered() })
		if err != nil {
			return err
		}
		if !raw {
			return Errorf(ErrRefused, "a command is running, and its terminal would cut a line of over %d bytes; wait for the shell's prompt", cookedLine)
		}
	}
	if err := t.tmux.Paste(ctx, t.session.Source, "", pieces); err != nil {
		return err
	}
	return t.tmux.Submit(ctx, t.session.Source)
}
