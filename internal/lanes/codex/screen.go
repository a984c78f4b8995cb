package codex

import (
	"slices"
	"strings"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	glyph     = "›"
	maxFooter = 6
)

var (
	titleThread = lanes.Pattern(`\| ([0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{1,12})(?:\.\.\.)?$`)
	titleAsks   = lanes.Pattern(`^\[ [!.] \] Action Required`)
	titleWorks  = lanes.Pattern(`^[\x{2800}-\x{28ff} ]*(Working|Thinking|Waiting) \|`)
	statusRow   = lanes.Pattern(`^\S .*\(\d.* • esc to interrupt\)`)
	dialogKeys  = lanes.Pattern(`\b(esc|enter) `)
	placeholder = lanes.Pattern(`^(Ask Codex to do anything|Find and fix a bug in @filename)$`)
)

// threadPrefix returns the start of the shown thread's id, which the title
// carries from the moment that the session is usable.
func threadPrefix(title string) string {
	if match := titleThread().FindStringSubmatch(title); match != nil {
		return match[1]
	}
	return ""
}

// Read implements lanes.Agent.
func (Agent) Read(pane *lanes.Pane) lanes.Reading {
	started, asking := threadPrefix(pane.Title) != "", titleAsks().MatchString(pane.Title)
	var reading lanes.Reading
	if box, found := composer(pane.Screen); found && !asking {
		box.Draft = pane.Typed(box.Draft, placeholder())
		reading = readComposer(box, started)
	} else {
		reading = readDialog(pane.Screen.Rows, started, asking)
	}
	switch {
	case !started:
	case titleWorks().MatchString(pane.Title):
		reading.Stated, reading.Busy, reading.Waiting = wire.Working, true, false
	case strings.HasPrefix(pane.Title, "Ready |"):
		reading.Stated = wire.NeedsInput
	}
	return reading
}

// composer finds the prompt: between rules, or with an older codex or tmux above a
// blank row and a footer, in which a long path and title wrap.
func composer(screen lanes.Screen) (lanes.Box, bool) {
	if box, found := screen.Box(glyph); found && box.Below.Pointed() < 0 {
		return box, true
	}
	prompt := screen.Last(func(row string) bool { return strings.HasPrefix(row, glyph) })
	gap := screen.Last(func(row string) bool { return row == "" })
	footer := screen.Rows[gap+1:]
	if prompt < 0 || gap < prompt || screen.Rows[prompt:].Pointed() >= 0 || len(footer) > maxFooter ||
		!strings.HasPrefix(footer[0], " ") || dialogKeys().MatchString(footer[len(footer)-1]) {
		return lanes.Box{}, false
	}
	return lanes.Box{Draft: screen.Draft(prompt, gap, glyph), Above: screen.Rows[:prompt], Below: footer}, true
}

func readComposer(box lanes.Box, started bool) lanes.Reading {
	// Until the model's line appears under it, the composer is only a picture.
	if !started && !box.Below.Has(" · ", "context left") {
		return lanes.Reading{State: wire.Starting}
	}
	busy := box.Below.Has("esc to interrupt") || slices.ContainsFunc(box.Above.Tail(8), statusRow().MatchString)
	return lanes.AtComposer(box.Draft, busy)
}

func readDialog(rows lanes.Rows, started, asking bool) lanes.Reading {
	footer := strings.ToLower(rows.Tail(2).Flow())
	pointed := rows.Pointed() >= 0
	switch {
	case pointed && strings.Contains(footer, "to submit"):
		return lanes.AtDialog(lanes.Question, "")
	case pointed && strings.Contains(footer, "enter to confirm or esc to cancel") && rows.Offers("Yes, ") >= 0, asking:
		return lanes.AtDialog(lanes.Approval, summary(rows))
	case started && len(rows) > 0:
		return lanes.AtDialog(lanes.Menu, "")
	}
	// "Open restricted" is for a folder that the user distrusts, and leaves it so.
	dialog := rows.Consent(lanes.Trust, "Trust and continue", "Yes, continue", "Open restricted")
	if dialog != nil && rows.Has("Trust this folder?", "Do you trust", "Folder access") {
		return lanes.Reading{State: wire.NeedsTrust, Dialog: dialog}
	}
	switch {
	case rows.Offers("Sign in with ChatGPT", "Finish signing in") >= 0, rows.Has("token_expired", "authentication token is expired"):
		return lanes.Reading{State: wire.NeedsAuth}
	case pointed: // an update, a new model or hooks to review: a person's choice
		return lanes.Reading{State: wire.Starting, Dialog: &lanes.Dialog{Kind: lanes.Menu}}
	default:
		return lanes.Reading{State: wire.Starting}
	}
}

// summary is an approval's text from its headline down to its options.
func summary(rows lanes.Rows) string {
	first := rows.Last(func(row string) bool { return strings.HasPrefix(row, glyph+" 1. ") || strings.HasPrefix(row, "  1. ") })
	if first < 0 {
		return "Action required"
	}
	headline := rows[:first].Last(func(row string) bool {
		return strings.HasPrefix(row, "  Would you like to ") || strings.HasPrefix(row, "  Do you want to ")
	})
	if headline < 0 {
		label, _ := lanes.Option(rows[first])
		return label
	}
	return slices.DeleteFunc(slices.Clone(rows[headline:first]), func(row string) bool { return row == "  Environment: local" }).Flow()
}

func asksForSubAgent(pane *lanes.Pane) bool {
	return titleAsks().MatchString(pane.Title) && strings.HasSuffix(pane.Screen.Tail(2).Flow(), "to open thread")
}
