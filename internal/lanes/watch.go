package lanes

import (
	"context"
	"time"

	"shed-ext-rc/internal/wire"
)

// Watchable is an agent with a better source than its screen: a transcript, a
// protocol or hooks.
type Watchable interface {
	// Watch returns the watcher of one session. It must not block.
	Watch(Host, *Pane) Watcher
}

// Watcher follows one session on a goroutine of its own.
type Watcher interface {
	// Run returns when ctx ends. Its first report, which may be empty, says that
	// it has caught up.
	Run(ctx context.Context)
}

// Host is the hub, as a watcher sees it.
type Host interface {
	// Panes yields the session's newest snapshot whenever there is a new one.
	Panes() <-chan *Pane
	Report(Report)
	// Pin stores the conversation's id with the session, for the next hub.
	Pin(ctx context.Context, id string)
	// Files returns a new way to hear of changes to files.
	Files() *FileWatch
	// HasRival reports whether another session runs the same program in the
	// same directory.
	HasRival() bool
	Logf(format string, args ...any)
}

// Report is a watcher's news since its last report.
type Report struct {
	// Restart withdraws every earlier row: the record was rewritten.
	Restart bool
	Rows    []wire.Message
	Verdict Verdict
}

// Verdict is what an agent's own records say that it is doing.
type Verdict struct {
	// Activity is empty when the records say nothing.
	Activity wire.Activity
	// At is the time of the latest record.
	At          time.Time
	LastMessage string
}
