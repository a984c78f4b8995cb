package lanetest

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// FuzzScreens holds a screen reader to the rules of a reading. It starts from
// the screens recorded in dir, if any, cut off at every row as a redraw may be.
func FuzzScreens(f *testing.F, agent lanes.Agent, dir string, screens ...string) {
	if dir != "" {
		for _, name := range recordedNames(f, dir) {
			screens = append(screens, File(f, "screens/"+dir+"/"+name+".txt"))
		}
	}
	for _, screen := range screens {
		f.Add(screen)
	}
	states := []wire.State{wire.Starting, wire.Ready, wire.Reconnecting, wire.NeedsTrust, wire.NeedsAuth}
	f.Fuzz(func(t *testing.T, screen string) {
		title, capture, _ := strings.Cut(screen, "\n")
		rows := strings.SplitAfterN(capture, "\n", 60)
		for i := range rows {
			for _, part := range [][]string{rows[i:], rows[:i]} {
				r := agent.Read(Pane(title + "\n" + strings.Join(part, "")))
				if !slices.Contains(states, r.State) || r.Composer != nil && r.Dialog != nil || r.Busy && r.Waiting {
					t.Fatalf("read %s from %q", Describe(r), part)
				}
			}
		}
	})
}

// FuzzFold holds a fold to the rules of a feed. fold takes lines of records.
func FuzzFold(f *testing.F, fold func(records string) lanes.Report, recordings ...string) {
	for _, recording := range recordings {
		lines := slices.Collect(strings.Lines(recording))
		for chunk := range slices.Chunk(lines, 12) {
			f.Add(strings.Join(chunk, ""))
		}
	}
	clean := func(s string) bool {
		return len(s) <= text.MaxField+len(text.CutMarker) && utf8.ValidString(s) &&
			!strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' })
	}
	f.Fuzz(func(t *testing.T, records string) {
		report := fold(records)
		for _, row := range report.Rows {
			if row.Role == "" || row.Type == "" || !clean(row.Text) || row.Tool != nil && !clean(row.Tool.Name) ||
				row.Tool != nil && !clean(row.Tool.Detail) || row.Tool == nil && row.Approval == nil && row.Text == "" {
				t.Errorf("bad row %+v", row)
			}
		}
		if last := report.Verdict.LastMessage; !clean(last) || strings.Contains(last, "\n") {
			t.Errorf("bad last message %q", last)
		}
	})
}
