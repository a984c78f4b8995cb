package rc

import (
	"context"
	"errors"
	"time"

	"shed-ext-rc/internal/proc"
)

// killGrace is how long an agent has to end its work before it is made to.
const killGrace = 2 * time.Second

// Kill ends a session, if it exists. An agent takes all that it started along,
// while a shell's jobs fare as they would when any terminal closes.
func (m *Machine) Kill(ctx context.Context, slug string) error {
	s, err := m.Look(ctx, slug)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	var family *proc.Family
	if s.Info.Managed && s.Kind.isAgent() && !s.Source.Closed {
		family = proc.Hold(s.Source.PID)
		if s.Info.ID != "" {
			family.Adopt(map[string]string{IDKey: s.Info.ID, "TMUX_PANE": s.Source.ID})
		}
	}
	client, _ := m.Tmux() // Look has found it
	if err := client.Kill(ctx, s.Source); err != nil {
		return err
	}
	if family != nil {
		family.End(killGrace)
	}
	// The hub would notice by itself, but perhaps after the caller's next request.
	ctx, cancel := context.WithTimeout(ctx, hubPatience)
	defer cancel()
	_ = m.Hub.Refresh(ctx)
	return nil
}
