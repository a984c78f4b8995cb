package rc

import (
	"slices"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/claude"
	"shed-ext-rc/internal/lanes/codex"
	"shed-ext-rc/internal/lanes/cursor"
	"shed-ext-rc/internal/lanes/opencode"
	"shed-ext-rc/internal/lanes/shell"
	"shed-ext-rc/internal/wire"
)

// Kind is a row of the registry: one way to run one agent.
type Kind struct {
	Name  string
	Agent lanes.Agent
	// Typed kinds take prompts through their terminal.
	Typed bool
	// HasURL kinds print a link, which may have scrolled out of the frame.
	HasURL bool
	// Structured kinds exist for their protocol, and are in that lane.
	Structured bool

	// Feed, Input and Approvals are as in wire.KindFeatures. A kind with no Feed
	// is left out of that table.
	Feed, Input, Approvals string
}

const (
	// DefaultKind is what create starts unless told otherwise.
	DefaultKind = "claude-rc"
	// unmanagedKind is what a session without metadata is taken for.
	unmanagedKind = "claude-broker"
)

// kinds is the registry. Nothing else in the program tells kinds apart by name.
var kinds = []Kind{
	{Name: unmanagedKind, Agent: claude.Broker{}, HasURL: true},
	{Name: DefaultKind, Agent: claude.RemoteControl{}, Typed: true, HasURL: true, Feed: wire.FeedActivity, Approvals: wire.ApprovalsTUI},
	{Name: "codex", Agent: codex.Agent{}, Typed: true, Feed: wire.FeedMessages, Input: wire.InputGated, Approvals: wire.ApprovalsTUI},
	{Name: "opencode", Agent: opencode.Agent{}, Typed: true, Feed: wire.FeedMessages, Input: wire.InputTurn, Approvals: wire.ApprovalsRemote},
	{Name: "cursor", Agent: cursor.Agent{}, Typed: true, Feed: wire.FeedMessages, Input: wire.InputGated, Approvals: wire.ApprovalsTUI},
	{Name: "shell", Agent: shell.Agent{}, Typed: true},
	{Name: "claude-live", Agent: claude.Live{}, Typed: true, Structured: true, Feed: wire.FeedMessages, Input: wire.InputTurn, Approvals: wire.ApprovalsRemote},
	{Name: "codex-live", Agent: codex.Live{}, Typed: true, Structured: true, Feed: wire.FeedMessages, Input: wire.InputTurn, Approvals: wire.ApprovalsRemote},
}

// KindNames lists the kinds that create accepts.
func KindNames() []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.Name
	}
	return names
}

// kindNamed returns the registry's row. A kind that some newer tool made keeps
// its name and is read as a plain terminal that takes no input.
func kindNamed(name string) (kind *Kind, known bool) {
	if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name }); i >= 0 {
		return &kinds[i], true
	}
	return &Kind{Name: name, Agent: shell.Agent{}}, false
}

// isAgent tells agents from plain terminals.
func (k *Kind) isAgent() bool { return k.Agent.Program().Executable != "" }

// Modes lists the permission modes that the kind accepts.
func (k *Kind) Modes() []string {
	return append([]string{lanes.ModeDefault, lanes.ModeAuto, lanes.ModeSkip}, k.Agent.Program().Modes...)
}

// ModesOf is Modes by the kind's name.
func ModesOf(name string) []string {
	kind, _ := kindNamed(name)
	return kind.Modes()
}

// HasMessages reports whether sessions of a kind have a feed.
func HasMessages(name string) bool {
	kind, _ := kindNamed(name)
	return kind.Feed == wire.FeedMessages
}

// HookedAgent returns the agent that takes the hooks of a program, if one does.
func HookedAgent(program string) (lanes.Hooked, bool) {
	for _, kind := range kinds {
		if agent, ok := kind.Agent.(lanes.Hooked); ok && kind.Agent.Program().Name == program {
			return agent, true
		}
	}
	return nil, false
}

// RunnerOf returns the agent of a kind that runs its own pane.
func RunnerOf(name string) (lanes.Runner, bool) {
	kind, _ := kindNamed(name)
	runner, ok := kind.Agent.(lanes.Runner)
	return runner, ok
}

// agentPrograms lists each agent's program once.
func agentPrograms() []lanes.Program {
	var all []lanes.Program
	for _, kind := range kinds {
		program := kind.Agent.Program()
		if kind.isAgent() && !slices.ContainsFunc(all, func(p lanes.Program) bool { return p.Name == program.Name }) {
			all = append(all, program)
		}
	}
	return all
}

func agentExecutables() (names []string) {
	for _, program := range agentPrograms() {
		names = append(names, program.Executable)
	}
	return names
}
