package gateway

import (
	"context"
	"time"
)

const (
	firstPause, lastPause = 500 * time.Millisecond, 30 * time.Second
	// hurriedPause is the longest that someone who is asking has to wait for a retry.
	hurriedPause = 5 * time.Second
	// steadyAfter is how long an attempt must last to count as a success.
	steadyAfter = 45 * time.Second
)

// backoff paces attempts that keep failing.
type backoff struct {
	pause   time.Duration
	triedAt time.Time
}

func newBackoff() *backoff { return &backoff{triedAt: time.Now()} }

// wait reports whether to try again.
func (b *backoff) wait(ctx context.Context, hurry <-chan struct{}) bool {
	if time.Since(b.triedAt) > steadyAfter {
		b.pause = 0
	}
	b.pause = min(max(firstPause, 2*b.pause), lastPause)
	began := time.Now()
	for timer := time.NewTimer(b.pause); ; {
		select {
		case <-ctx.Done():
			return false
		case <-hurry:
			timer.Reset(min(b.pause, hurriedPause) - time.Since(began))
		case b.triedAt = <-timer.C:
			return true
		}
	}
}
