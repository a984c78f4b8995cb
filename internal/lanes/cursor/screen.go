package cursor

import (
	"strings"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	glyph    = "→"
	busyHint = "ctrl+c to stop"
)

var (
	headline = lanes.Pattern(`^\s*(Run this (command|command outside the sandbox|MCP tool)|Delete this file|Write to this file|` +
		`Proceed with this edit|Allow this web (search|fetch))\?$`)
	optionRow = lanes.Pattern(`^\s+(→ )?(.+ \((y|n|tab|shift\+tab|esc or n|esc or n or p|loading)\)|Skip|Reject & propose changes)$`)
	loggedOut = lanes.Pattern(`^\s*(Press any key to log in|Signing in$|If your browser didn't open|Authentication required to use Cursor Agent)`)

	placeholder = lanes.Pattern(`^(Plan, search, build anything|Add a follow-up)$`)
)

func pointed(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), glyph) }

// Read implements lanes.Agent. The dialog comes first: the composer may stay in
// sight under it, and a typed "y" would approve.
func (Agent) Read(pane *lanes.Pane) lanes.Reading {
	screen := pane.Screen
	if summary, found := approval(screen.Rows); found {
		return lanes.AtDialog(lanes.Approval, summary)
	}
	prompt := screen.Last(pointed)
	switch {
	case prompt < 0 && screen.Last(loggedOut().MatchString) >= 0:
		return lanes.Reading{State: wire.NeedsAuth}
	case prompt < 0:
		return lanes.Reading{State: wire.Starting}
	}
	// A blank row parts the draft from the model and the directory.
	end := max(prompt+1, screen.Last(func(row string) bool { return row == "" }))
	draft := strings.TrimSpace(strings.Replace(screen.Draft(prompt, end, glyph), busyHint, "", 1))
	return lanes.AtComposer(pane.Typed(draft, placeholder()), strings.HasSuffix(screen.Rows[prompt], busyHint))
}

// approval looks for a selected option row. A headline alone proves nothing, as
// it can outlast its dialog, but a lone row needs one.
func approval(rows lanes.Rows) (summary string, found bool) {
	const headlineReach = 12
	isOption := func(i int) bool { return i >= 0 && i < len(rows) && optionRow().MatchString(rows[i]) }
	selected := rows.Last(func(row string) bool { return pointed(row) && optionRow().MatchString(row) })
	if selected < 0 {
		return "", false
	}
	first := selected
	for isOption(first - 1) {
		first--
	}
	if top := rows[:first].Last(headline().MatchString); top >= 0 && first-top <= headlineReach {
		return rows[top:first].Flow(), true
	}
	return strings.TrimLeft(rows[first], " "+glyph), first < selected || isOption(selected+1)
}
