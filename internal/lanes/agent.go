// Package lanes says what an agent is to the rest of the program, and holds the
// parts that agents share. Each agent has a package below this one.
//
// A lane never runs tmux. It is handed a snapshot of its pane and says what
// that means or what to type. Agent is all that a lane must provide; the other
// interfaces are taken up by those that can do more.
package lanes

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/internal/wire"
)

// Agent starts one kind of session, reads its screen and shapes its input.
type Agent interface {
	Program() Program
	// Launch returns the command for a new session. It changes nothing on disk.
	Launch(Request) (Command, error)
	// Read is a pure function of the pane.
	Read(*Pane) Reading
	// Pastes splits and pads a prompt so that the agent takes it as plain text,
	// or says why it cannot.
	Pastes(prompt string) ([]string, error)
}

// Preseeder is an agent whose files are prepared before it starts. A failure is
// reported, and the session starts all the same.
type Preseeder interface {
	Preseed(context.Context, Request) error
}

// Pinner is an agent that names a new conversation only to those who are
// listening as it begins. Whoever types a prompt listens, in case no hub does.
type Pinner interface {
	// Listen is called before typing. After it, named returns the id of the
	// conversation that began, if one did. Listening lasts until ctx ends.
	Listen(ctx context.Context, pane *Pane) (named func() string)
}

// Interjector is an agent that opens dialogs even while keys are coming in, so
// that mid-turn a prompt's Enter could answer one.
type Interjector interface {
	// Interject is offered each prompt before it is typed. If a turn may be running,
	// it passes the prompt on in some other way, or fails with ErrMidTurn.
	Interject(ctx context.Context, pane *Pane, prompt string) (taken bool, err error)
}

// ErrMidTurn is an Interjector's refusal.
var ErrMidTurn = errors.New("the agent is in a turn, where an approval could take the prompt's Enter for a yes; wait for the turn to end")

// Commander is an agent that takes a prompt's first word for a command if it starts
// with a slash, whatever is put before it.
type Commander interface {
	// Rejection is an error if the pane shows that it has just refused that command.
	Rejection(pane *Pane, command string) error
}

// Checker is an agent that depends on files of the user's.
type Checker interface {
	// Check says what in them is unsafe, or would keep the kind from working in full.
	Check(Request) error
}

// PlanKeeper is an agent with a folder of its own for plans.
type PlanKeeper interface {
	PlanDir(Request) string
}

// Program describes the software behind an agent. A plain shell has none.
type Program struct {
	// Name is the key in capabilities.
	Name       string
	Executable string
	// Install tells a person how to get it.
	Install string
	// Tested is the release that the tests run, if they run one.
	Tested string
	// Modes are the permission modes that it takes beyond the generic three.
	Modes []string
	// Settings are the variables that its watcher reads from Pane.Env.
	Settings []string
	// Markers are variables that it sets for its children. An agent that
	// inherits them takes itself for a nested one.
	Markers []string
}

// The permission modes that every kind takes. No mode at all leaves the choice
// to the agent's own configuration.
const (
	ModeDefault = "default"
	ModeAuto    = "auto"
	ModeSkip    = "skip"
)

// Request is what a new session is asked to be.
type Request struct {
	Kind string
	// ID is the session's, and unique.
	ID string
	// Name is the display name.
	Name string
	// Workdir has its symlinks resolved, as agents key their settings by it.
	Workdir string
	Mode    string
	Home    string
	// StateDir is this program's own folder, and Self its executable.
	StateDir, Self string
	// Getenv reads the environment that the agent will have.
	Getenv func(string) string
}

// Command is how an agent is started.
type Command struct {
	Argv []string
	// Env is added to the session's environment.
	Env map[string]string
	// Consented lists the start-up dialogs that the request has already answered.
	Consented []DialogKind
	// AsksForTrust means that a trust dialog is expected, so that create stays
	// to accept it even when it was not asked to wait.
	AsksForTrust bool
}

// RefusalError is Launch's error for a request that the caller must change.
type RefusalError string

func (r RefusalError) Error() string { return string(r) }

// Pane is a snapshot of a session.
type Pane struct {
	Screen Screen
	// History is the scrollback, with wrapped lines joined, for kinds with a URL.
	History string
	Title   string
	Cursor  struct{ X, Y int }
	// CursorShown is false while the program hides it.
	CursorShown bool
	// PID is the pane's first process. The agent is that or a descendant.
	PID int
	// Foreground names the process that has the terminal.
	Foreground string
	// Dead means that the agent has exited.
	Dead bool

	Workdir   string
	CreatedAt time.Time
	// SentAt is when a prompt was last submitted.
	SentAt time.Time
	// Pin is the conversation that a watcher last found the session in.
	Pin string
	// Env holds the program's Settings.
	Env map[string]string
}

// Typed returns a composer's draft, unless it is only the agent's placeholder.
// The cursor stands before a placeholder, and after the same words if typed.
func (p *Pane) Typed(draft string, placeholder *regexp.Regexp) string {
	if !placeholder.MatchString(draft) {
		return draft
	}
	if y := p.Cursor.Y; y < len(p.Screen.Solid) && strings.HasSuffix(p.Screen.Solid[y], draft) && p.Screen.Styled && p.Cursor.X >= ansi.StringWidth(p.Screen.Solid[y]) {
		return draft
	}
	return ""
}

// Reading is what a pane shows.
type Reading struct {
	State wire.State
	URL   string
	// Composer is nil unless text pasted now would land in the agent's prompt.
	Composer *Composer
	Dialog   *Dialog
	// Waiting means that a still pane is waiting for a person, not merely idle.
	Waiting bool
	// Busy means that the screen shows a running turn.
	Busy bool
	// Stated is the activity, if the agent announces it in the title.
	Stated wire.Activity
}

// Composer is an agent's prompt box.
type Composer struct {
	// Draft is the visible part of what has been typed and not sent.
	Draft string
	// Blind means that a paste need not show, as on a shell's terminal.
	Blind bool
}

// DialogKind tells dialogs apart.
type DialogKind string

// The kinds of dialog, worded to follow "is showing".
const (
	Trust    DialogKind = "a trust dialog"
	Bypass   DialogKind = "a warning about bypassing permissions"
	Approval DialogKind = "an approval dialog"
	Question DialogKind = "a question"
	Menu     DialogKind = "a menu"
)

// Dialog is a widget that would take typed text as its answer.
type Dialog struct {
	Kind DialogKind
	// Summary says what is being asked.
	Summary string
	// TowardYes is the next key on the way to accepting a start-up dialog: an
	// arrow, or Enter once the right row is selected.
	TowardYes string
}

// Asks reports whether d is an approval or a question. It may be nil.
func (d *Dialog) Asks() bool { return d != nil && (d.Kind == Approval || d.Kind == Question) }

// AtComposer is the reading of an agent that shows its prompt box.
func AtComposer(draft string, busy bool) Reading {
	return Reading{State: wire.Ready, Composer: &Composer{Draft: draft}, Waiting: !busy, Busy: busy}
}

// AtDialog is the reading of a usable agent that shows a dialog.
func AtDialog(kind DialogKind, summary string) Reading {
	return Reading{State: wire.Ready, Dialog: &Dialog{Kind: kind, Summary: summary}}
}

// RefuseQuitWords is for agents that end when a prompt is a word like "exit".
func RefuseQuitWords(prompt string) error {
	word := strings.TrimSpace(prompt)
	if slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, word) {
		return fmt.Errorf("the agent would take %q as an order to quit; add more words, or use kill", word)
	}
	return nil
}
