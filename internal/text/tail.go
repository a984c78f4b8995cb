package text

import (
	"slices"
	"strings"
	"sync"
)

// Tail keeps the end of a program's output, for an error message.
type Tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	const keep = 1 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	t.kept = slices.Clone(t.kept[max(0, len(t.kept)-keep):])
	return len(p), nil
}

// String returns it, cleaned.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(Clean(string(t.kept)))
}
