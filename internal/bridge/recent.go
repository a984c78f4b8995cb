package bridge

import (
	"sync"
	"time"
)

const recentFor = 5 * time.Second

// recent keeps a costly value for a moment.
type recent[T any] struct {
	mu    sync.Mutex
	value T
	until time.Time
}

func (r *recent[T]) get(now time.Time, read func() T) T {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !now.Before(r.until) {
		r.value, r.until = read(), now.Add(recentFor)
	}
	return r.value
}
