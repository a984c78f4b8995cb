package commands

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress counts what is written to it, and tells of a transfer that takes a while.
type progress struct {
	w     io.Writer
	label string
	// ending redraws a terminal's line, and starts a new one in a log.
	ending string
	pace   time.Duration

	mu     sync.Mutex
	bytes  int
	due    time.Time
	hasRun bool
}

func (a *app) progress(label string) *progress {
	p := &progress{w: a.stderr, label: label, ending: "\n", pace: 5 * time.Second, due: time.Now().Add(time.Second)}
	if file, ok := a.stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.ending, p.pace = "\r", 200*time.Millisecond
	}
	return p
}

func (p *progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bytes += len(data); time.Now().After(p.due) {
		p.due, p.hasRun = time.Now().Add(p.pace), true
		p.print(p.ending)
	}
	return len(data), nil
}

func (p *progress) done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hasRun {
		p.print("\n")
	}
}

func (p *progress) print(ending string) {
	_, _ = fmt.Fprintf(p.w, "shunt: %s: %.1f MB%s", p.label, float64(p.bytes)/1e6, ending)
}
