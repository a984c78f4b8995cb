package opencode

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// bar is the left edge of the composer, of dialogs and of messages.
const bar = "┃"

var (
	// overlayTitle heads a dialog that floats over the composer.
	overlayTitle = lanes.Pattern(`\S {8,}esc( {2}|$)`)
	placeholder  = lanes.Pattern(`^Ask anything(…|\.\.\.)( ".*")?$`)
)

// panel is the lowest block of rows with a bar: the composer, or a dialog in
// its place. Its rows have lost the bar, and the sidebar of a wide pane.
type panel struct {
	rows         lanes.Rows
	above, below lanes.Rows
}

func lowestPanel(rows lanes.Rows) (panel, bool) {
	barred := func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " "), bar) }
	end := rows.Last(barred) + 1
	if end == 0 {
		return panel{}, false
	}
	start := rows[:end].Last(func(row string) bool { return !barred(row) }) + 1
	p := panel{above: rows[:start], below: rows[end:]}
	for _, row := range rows[start:end] {
		if len(p.below) > 0 && strings.Contains(p.below[0], "╹▀") {
			border := p.below[0][:strings.LastIndex(p.below[0], "▀")]
			row = ansi.Truncate(row, ansi.StringWidth(border)+1, "")
		}
		_, inside, _ := strings.Cut(row, bar)
		p.rows = append(p.rows, strings.TrimSpace(inside))
	}
	return p, true
}

func (p panel) isComposer() bool {
	return p.below.Has("▀▀▀") || strings.Contains(p.below.Flow(), "ctrl+p commands")
}

// status is the composer's last row: the agent, then the model.
func (p panel) status() string { return p.rows[len(p.rows)-1] }

// overlay returns the title row of the dialog that floats over the composer, if
// one does. Prose can look the same, but leaves the composer its cursor.
func overlay(pane *lanes.Pane) string {
	rows := pane.Screen.Rows[:max(0, len(pane.Screen.Rows)-2)]
	if p, found := lowestPanel(pane.Screen.Rows); found && p.isComposer() {
		if y := pane.Cursor.Y - len(p.above); pane.CursorShown && y >= 0 && y < len(p.rows) {
			return ""
		}
		rows = p.above
	}
	if title := rows.Last(overlayTitle().MatchString); title >= 0 {
		return rows[title]
	}
	return ""
}

// Read implements lanes.Agent.
func (Agent) Read(pane *lanes.Pane) lanes.Reading {
	rows := pane.Screen.Rows
	floating := overlay(pane)
	if strings.Contains(floating, "Connect a provider") {
		return lanes.Reading{State: wire.NeedsAuth}
	}
	p, found := lowestPanel(rows)
	switch {
	case !found:
		return lanes.Reading{State: wire.Starting}
	case !p.isComposer() && p.rows.Has("Allow once"):
		asked := p.rows[:p.rows.Last(func(row string) bool { return strings.Contains(row, "Allow once") })]
		return lanes.AtDialog(lanes.Approval, strings.TrimPrefix(asked.Flow(), "△ "))
	case !p.isComposer() && p.rows.Has("esc dismiss"):
		return lanes.AtDialog(lanes.Question, "")
	case !p.isComposer(), floating != "", strings.HasPrefix(p.status(), "Shell"):
		return lanes.AtDialog(lanes.Menu, "")
	case strings.Contains(p.status(), "No provider selected"):
		return lanes.Reading{State: wire.NeedsAuth}
	}
	return lanes.AtComposer(pane.Typed(p.rows[:len(p.rows)-1].Flow(), placeholder()), p.below.Has("interrupt"))
}

// atHome reports the screen that belongs to no conversation.
func atHome(pane *lanes.Pane) bool {
	logo := pane.Screen.Last(func(row string) bool { return strings.HasPrefix(strings.TrimSpace(row), "█▀▀█ █▀▀█") })
	return logo >= 0 && shownTitle(pane) == "" && !pane.Screen.Rows[:logo].Has(bar)
}

// shownTitle is the title of the conversation on the screen, once it has one. A
// long one is cut.
func shownTitle(pane *lanes.Pane) string {
	if title, found := strings.CutPrefix(pane.Title, "OC | "); found {
		return title
	}
	return ""
}

// shownAgent returns the composer's label for the agent, such as "Plan", and
// whether it is answering its own asks.
func shownAgent(pane *lanes.Pane) (label string, auto bool) {
	p, found := lowestPanel(pane.Screen.Rows)
	if !found || !p.isComposer() || strings.HasPrefix(p.status(), "Shell") {
		return "", false
	}
	label, _, _ = strings.Cut(p.status(), " ·")
	return strings.CutSuffix(label, " auto")
}
