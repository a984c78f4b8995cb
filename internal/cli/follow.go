package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/wire"
)

const (
	// recheck covers for events that were dropped, and moves clocks on.
	recheck = time.Second
	// maxLosses is how many hubs in a row may fail before a command gives up.
	maxLosses = 5
)

var errTimeout = errors.New("timed out")

// onHub is onSession for commands that need the hub. They have --json.
func (a *app) onHub(cmd *cobra.Command, more cobra.PositionalArgs, work func(context.Context, call) error) *cobra.Command {
	a.offerJSON(cmd)
	return a.onSession(cmd, more, func(ctx context.Context, c call) error {
		if err := c.EnsureHub(ctx); err != nil {
			return err
		}
		return work(ctx, c)
	})
}

// within runs work for at most the timeout, where zero is no limit.
func within(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	if timeout < 0 {
		return rc.Errorf(rc.ErrInvalid, "--timeout must not be negative")
	}
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w after %v; the session carries on", errTimeout, timeout)
	}
	return err
}

// verdict ends a follow with an error of the command's own.
type verdict struct{ error }

func (v verdict) Unwrap() error { return v.error }

// follow calls step now and after each change to a session, or with no slug to
// any, until it is done. A hub that goes away is replaced.
func follow(ctx context.Context, m *rc.Machine, slug string, step func() (done bool, err error)) error {
	for losses := 1; ; losses++ {
		progressed, done, err := followOneHub(ctx, m, slug, step)
		_, refused := errors.AsType[*wire.Error](err)
		_, decided := errors.AsType[verdict](err)
		if progressed {
			losses = 0
		}
		if done || refused || decided || losses == maxLosses || ctx.Err() != nil {
			return err
		}
		if err := m.EnsureHub(ctx); err != nil {
			return err
		}
	}
}

func followOneHub(ctx context.Context, m *rc.Machine, slug string, step func() (bool, error)) (progressed, done bool, err error) {
	// Most questions have their answer at once, without a subscription.
	if done, err = step(); done || err != nil {
		return false, done, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changes, err := m.Hub.Changes(ctx, slug)
	for open := true; err == nil; progressed = true {
		if !open {
			return progressed, false, errors.New("the hub keeps going away")
		}
		if done, err = step(); done || err != nil {
			break
		}
		select {
		case _, open = <-changes:
		case <-time.After(recheck):
		}
	}
	return progressed, done, err
}

// watched returns the session that a command has been following since first.
func watched(ctx context.Context, c call, first *wire.Session) (wire.Session, error) {
	now, err := c.Hub.Session(ctx, c.slug)
	switch {
	case isGone(err), err == nil && !now.Same(first):
		return now, c.ended()
	case err == nil && now.State == wire.Dead:
		if s, err := c.Look(ctx, c.slug); err == nil {
			return now, verdict{errors.New(s.LastWords())}
		}
		return now, verdict{errors.New("the agent has exited")}
	}
	return now, err
}

func isGone(err error) bool {
	refusal, ok := errors.AsType[*wire.Error](err)
	return ok && refusal.Code == wire.UnknownSlug
}

func (c call) ended() error { return verdict{fmt.Errorf("session %s has ended", c.slug)} }
