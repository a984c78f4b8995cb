package bridge

import (
	"fmt"
	"slices"
	"time"
)

const (
	maxFailedStarts = 3
	breakerWindow   = 5 * time.Minute
)

// breaker stops a hub that cannot start from being tried at every request.
type breaker struct {
	failures  []time.Time
	last      error
	openUntil time.Time
}

func (b *breaker) try(now time.Time, start func() error) error {
	if now.Before(b.openUntil) {
		return fmt.Errorf("%w (%d starts have failed, so the next is in %v; `serve --detach` there starts one now)",
			b.last, maxFailedStarts, b.openUntil.Sub(now).Round(time.Second))
	}
	if b.last = start(); b.last == nil {
		b.failures = nil
		return nil
	}
	b.failures = append(slices.DeleteFunc(b.failures, func(at time.Time) bool { return now.Sub(at) >= breakerWindow }), now)
	if len(b.failures) == maxFailedStarts {
		b.openUntil = now.Add(breakerWindow)
	}
	return b.last
}
