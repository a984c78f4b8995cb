package rc

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/userfile"
)

const lockPatience = 8 * time.Second

// Terminal is one session's screen and keyboard. It implements lanes.Terminal.
type Terminal struct {
	machine *Machine
	tmux    *tmux.Client
	session *Session
}

// Operate calls use with a fresh look at a session, while no other process or
// goroutine of ours can type into it.
func (m *Machine) Operate(ctx context.Context, slug string, use func(*Terminal) error) error {
	client, err := m.Tmux()
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	unlock, err := userfile.Lock(waiting, filepath.Join(m.StateDir, "locks", fmt.Sprintf("%.200s.lock", url.PathEscape(slug))))
	if err != nil && waiting.Err() != nil {
		return Errorf(ErrRefused, "another prompt is still being typed into %s; try again", slug)
	}
	if err != nil {
		return err
	}
	defer unlock()
	s, err := m.Look(ctx, slug)
	if err != nil {
		return err
	}
	return use(&Terminal{machine: m, tmux: client, session: s})
}

// Session is the latest look.
func (t *Terminal) Session() *Session { return t.session }

// Pane is the latest look, as a lane takes it.
func (t *Terminal) Pane() *lanes.Pane { return t.session.Pane }

// Press sends a key by its tmux name.
func (t *Terminal) Press(ctx context.Context, key string) error {
	return t.tmux.Press(ctx, t.session.Source, key)
}

// Await looks until the test passes or patience runs out.
func (t *Terminal) Await(ctx context.Context, patience time.Duration, test func(*lanes.Pane) bool) (passed bool, err error) {
	return t.await(ctx, patience, func(s *Session) bool { return test(s.Pane) })
}

func (t *Terminal) await(ctx context.Context, patience time.Duration, test func(*Session) bool) (passed bool, err error) {
	_, passed, err = t.machine.await(ctx, &t.session.Info, patience, func(s *Session) bool {
		t.session = s
		return test(s)
	})
	return passed, err
}
