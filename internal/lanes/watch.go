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
	// An empty id clears it.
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
	// Asks are those that are open, oldest first. The slice is never changed.
	Asks []Ask
	Link Link
}

// Link is the health of a source that knows of every ask, such as a protocol.
// It is empty for a source that does not.
type Link string

// The states of a link. While it is down, the rest of the verdict is stale.
const (
	LinkUp   Link = "up"
	LinkDown Link = "down"
)

// Ask is something that an agent is waiting for a person to settle.
type Ask struct {
	// ID is never used for another ask, even by a later hub.
	ID      string
	Summary string
	// Tool is the whole call that needs approval. Without it the ask is not an
	// approval, and no decision settles it.
	Tool *wire.Tool
}

// Steerer is a watcher that can also act. Its methods are called from other
// goroutines than Run's. None takes a conversation: each acts on the session's own.
type Steerer interface {
	// Turn gives the agent a message, and returns an opaque id. The pane is fresh.
	Turn(ctx context.Context, pane *Pane, message string) (id string, err error)
	Interrupt(ctx context.Context) error
	// Decide settles an open approval.
	Decide(ctx context.Context, id string, decision wire.Decision) error
}

// ErrNoConversation is a Steerer's refusal when only the terminal can begin one.
var ErrNoConversation = wire.NotAccepting.Errorf("agent session not established yet — deliver the first prompt via the prompt/attach path")

// HookCommand, followed by a program's name and an event's, is the command that
// relays its stdin to the hub.
const HookCommand = "hook"

// Hooked is an agent that runs HookCommand on its events. Its watcher is a
// HookHandler.
type Hooked interface {
	// MaxHook is the size limit of a payload.
	MaxHook() int64
}

// HookHandler takes a session's hooks, on other goroutines than Run's.
type HookHandler interface {
	Hook(ctx context.Context, event string, payload []byte) error
}
