package lanes

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Pattern compiles a regular expression when it is first used, so that a
// command pays only for the agents that it meets.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// Rows is a run of screen lines without their trailing blanks.
type Rows []string

// Has reports whether any row contains any of the phrases.
func (r Rows) Has(phrases ...string) bool {
	return r.Last(func(row string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(row, phrase) })
	}) >= 0
}

// Last returns the index of the last row that matches, or -1.
func (r Rows) Last(match func(string) bool) int {
	for i, row := range slices.Backward(r) {
		if match(row) {
			return i
		}
	}
	return -1
}

// Tail returns the last n rows, or all of them.
func (r Rows) Tail(n int) Rows { return r[max(0, len(r)-n):] }

// Flow joins the rows into one line, undoing the agent's own wrapping.
func (r Rows) Flow() string { return strings.Join(strings.Fields(strings.Join(r, " ")), " ") }

// Screen is a pane's visible frame, down to its last row that is not blank.
type Screen struct {
	Rows
	// Solid is Rows with dim text blanked: a placeholder or a suggestion is dim,
	// and a draft is not. A capture without styles has nothing dim.
	Solid  Rows
	Styled bool
}

// ParseScreen reads a capture, with or without styles.
func ParseScreen(capture string) Screen {
	plain, solid := capture, capture
	styled := strings.Contains(capture, "\x1b")
	if styled {
		plain, solid = separateDim(capture)
	}
	rows := splitRows(plain)
	rows = rows[:rows.Last(func(row string) bool { return row != "" })+1]
	if solid == plain {
		return Screen{Rows: rows, Solid: rows, Styled: styled}
	}
	return Screen{Rows: rows, Solid: splitRows(solid)[:len(rows)], Styled: styled}
}

func splitRows(frame string) Rows {
	rows := strings.Split(frame, "\n")
	for i, row := range rows {
		rows[i] = strings.TrimRightFunc(row, unicode.IsSpace)
	}
	return rows
}

// Draft returns the typed text in rows [from, to), less the prompt's glyph.
func (s Screen) Draft(from, to int, glyph string) string {
	return strings.TrimSpace(strings.TrimPrefix(s.Solid[from:to].Flow(), glyph))
}

// Box is a prompt drawn between two horizontal rules.
type Box struct {
	Draft        string
	Above, Below Rows
}

// Box finds the prompt between the last two rules, if one of the glyphs opens it.
func (s Screen) Box(glyphs ...string) (Box, bool) {
	bottom := s.Last(IsRule)
	top := s.Rows[:max(bottom, 0)].Last(IsRule)
	if top < 0 {
		return Box{}, false
	}
	for _, glyph := range glyphs {
		if strings.HasPrefix(s.Rows[top+1], glyph) {
			return Box{Draft: s.Draft(top+1, bottom, glyph), Above: s.Rows[:top], Below: s.Rows[bottom+1:]}, true
		}
	}
	return Box{}, false
}

// IsRule reports a horizontal rule, which may hold a label. Agents indent all
// prose and drafts, so a line that starts in the first column is their own.
func IsRule(row string) bool { return strings.HasPrefix(row, "─") }
