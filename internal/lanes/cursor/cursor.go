// Package cursor is the lane of cursor-agent. It follows Cursor's documentation
// and other people's captures, and has not been run against the real program.
package cursor

import (
	"context"
	"strings"

	"shed-ext-rc/internal/lanes"
)

// Agent is the cursor-agent terminal UI.
type Agent struct{}

// Program implements lanes.Agent.
func (Agent) Program() lanes.Program {
	return lanes.Program{
		Name: "cursor", Executable: "cursor-agent", Install: "see https://cursor.com/cli",
		Markers: []string{"CURSOR_AGENT"},
	}
}

// Launch implements lanes.Agent. Cursor has no posture between asking and not.
func (Agent) Launch(r lanes.Request) (lanes.Command, error) {
	argv := []string{"cursor-agent", "--trust"}
	if r.Mode == lanes.ModeSkip {
		argv = append(argv, "--force")
	}
	return lanes.Command{Argv: argv}, nil
}

// Pastes implements lanes.Agent, with the padding that disarms a shell escape
// and a completion popup in the other agents.
func (Agent) Pastes(prompt string) ([]string, error) {
	if strings.HasPrefix(prompt, "!") {
		prompt = " " + prompt
	}
	return []string{prompt + " "}, nil
}

// Interject implements lanes.Interjector. Cursor has no way in but its terminal.
func (a Agent) Interject(_ context.Context, pane *lanes.Pane, _ string) (bool, error) {
	if a.Read(pane).Busy {
		return false, lanes.ErrMidTurn
	}
	return false, nil
}
