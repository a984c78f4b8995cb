// Package shell is the lane of a plain login shell. It also reads the panes of
// kinds that this binary does not know.
package shell

import (
	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// Agent is bash.
type Agent struct{}

var (
	barePrompt = lanes.Pattern(`(^|\D)%$|[$#❯]$`)
	// inputPrompt also covers what programs ask, such as "name:" and ">>>".
	inputPrompt  = lanes.Pattern(`[$#%❯>:?]$`)
	promptedText = lanes.Pattern(`[$#%❯] +\S`)
)

// Program implements lanes.Agent.
func (Agent) Program() lanes.Program { return lanes.Program{} }

// Launch implements lanes.Agent. A shell has no permission modes.
func (Agent) Launch(lanes.Request) (lanes.Command, error) {
	return lanes.Command{Argv: []string{"bash", "-l"}}, nil
}

// Pastes implements lanes.Agent.
func (Agent) Pastes(prompt string) ([]string, error) { return []string{prompt}, nil }

// Read implements lanes.Agent.
func (Agent) Read(pane *lanes.Pane) lanes.Reading {
	rows := pane.Screen.Rows
	if len(rows) == 0 {
		return lanes.Reading{State: wire.Starting}
	}
	return lanes.Reading{
		State:    wire.Ready,
		Composer: &lanes.Composer{Draft: draft(pane), Blind: true},
		Waiting:  barePrompt().MatchString(rows[len(rows)-1]),
	}
}

// draft returns the cursor's row if a person has typed at bash's prompt. Prompts
// are the user's own, so the signs are text after a prompt's last character, or
// a cursor that touches the text, as it does on a wrapped line.
func draft(pane *lanes.Pane) string {
	if pane.Foreground != "bash" || pane.Cursor.Y >= len(pane.Screen.Solid) {
		return ""
	}
	row := pane.Screen.Solid[pane.Cursor.Y]
	if !inputPrompt().MatchString(row) && (promptedText().MatchString(row) || pane.Cursor.X <= ansi.StringWidth(row)) {
		return row
	}
	return ""
}
