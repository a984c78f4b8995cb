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
	// Type submits a message through the terminal. It and Operate may be called
	// from any goroutine.
	Type(ctx context.Context, message string) error
	// Operate calls use with the session's keyboard, which nobody else of ours has meanwhile.
	Operate(ctx context.Context, use func(Terminal) error) error
	Logf(format string, args ...any)
}

// Terminal is a session's screen and keyboard.
type Terminal interface {
	// Pane is the latest look.
	Pane() *Pane
	// Press sends a key by its tmux name.
	Press(ctx context.Context, key string) error
	// Await looks until the test passes or patience runs out.
	Await(ctx context.Context, patience time.Duration, test func(*Pane) bool) (passed bool, err error)
}

// Report is a watcher's news since its last report.
type Report struct {
	// Restart withdraws every earlier row: the record was rewritten.
	Restart bool
	Rows    []wire.Message
	// Turns are those that have ended.
	Turns   []Turn
	Verdict Verdict
}

// Turn is a run of an agent's work that has ended.
type Turn struct {
	// Prompts are the messages that it took in.
	Prompts []Prompt
	Reply   wire.Reply
	EndedAt time.Time
}

// Prompt identifies a person's message.
type Prompt struct {
	Digest string // by text.Digest
	At     time.Time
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
	// Prompts are those of the turn that is running.
	Prompts []Prompt
	Link    Link
	// Source names what is being followed, for people.
	Source string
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
	// Always is what a decision to allow it always would cover, if that is known.
	Always     string
	IsQuestion bool
	// Questions are set if an Answerer can settle the ask.
	Questions []wire.Question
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

// Answerer is a Steerer that can settle questions too.
type Answerer interface {
	// Answer takes a list for each of the ask's questions.
	Answer(ctx context.Context, id string, answers [][]string) error
}

// ErrNoConversation is a Steerer's refusal when only the terminal can begin one.
var ErrNoConversation = wire.NotAccepting.Errorf("agent session not established yet — deliver the first prompt via the prompt/attach path")

// ErrAnswered is a Steerer's refusal when a person was quicker.
var ErrAnswered = wire.AlreadyResolved.Errorf("that has just been answered in the terminal")
