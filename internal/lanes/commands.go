package lanes

import (
	"context"
	"time"
)

// Agents run two hidden commands of ours. Live sessions outlast upgrades, so
// their arguments must keep their meaning.
const (
	// HookCommand, followed by a program's name and an event's, relays its stdin
	// to the hub.
	HookCommand = "hook"
	// PaneCommand, followed by a kind and its arguments, calls that kind's Runner.
	PaneCommand = "pane"
)

// Runner is an agent whose pane runs several processes.
type Runner interface {
	// Run starts them, ends them all together, and returns the exit status.
	Run(args []string) int
}

// Hook is one run of HookCommand.
type Hook struct {
	Event   string
	Payload []byte
	// ID and At stay the same when the run is offered to another hub.
	ID string
	At time.Time
}

// Hooked is an agent that runs HookCommand on its events. Its watcher is a
// HookHandler.
type Hooked interface {
	// MaxHook is the size limit of a payload.
	MaxHook() int64
}

// HookHolder is a Hooked agent with hooks that wait for a person's answer.
type HookHolder interface {
	// Holds runs in the hook's process. It reports whether the hook should wait,
	// or go on waiting, for a hub and its reply.
	Holds(Hook) bool
}

// HookHandler takes a session's hooks, on other goroutines than Run's.
type HookHandler interface {
	// Hook returns what the hook is to print, if anything.
	Hook(context.Context, Hook) (reply []byte, err error)
}
