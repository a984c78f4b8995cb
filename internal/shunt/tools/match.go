package tools

import (
	"bytes"
	"fmt"
	"iter"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/unicode/norm"

	"shed-ext-rc/internal/shunt/files"
)

// match finds the one place of each block, and returns them in the file's order.
func match(file *files.File, args editArgs) ([]files.Splice, error) {
	var splices []files.Splice
	for i, edit := range args.Edits {
		if edit.OldText == "" {
			return nil, fmt.Errorf("edits[%d].oldText must not be empty in %s.", i, args.Path)
		}
		found, times := locateBlock(file, []byte(edit.OldText))
		switch times {
		case 0:
			return nil, fmt.Errorf("Could not find edits[%d] in %s. The oldText must match exactly including all whitespace and newlines.", i, args.Path)
		case 1:
		default:
			return nil, fmt.Errorf("Found %d occurrences of edits[%d] in %s. Each oldText must be unique. Please provide more context to make it unique.", times, i, args.Path)
		}
		splice, ending := file.InLines(found)
		splice.Text = files.WithEndings([]byte(edit.NewText), ending)
		if file.Whole() { // as it is for a loose match
			splice.Text = respelt(files.WithEndings([]byte(edit.OldText), ending), splice.Text, file.Data[splice.Start:splice.End])
		}
		if other := slices.IndexFunc(splices, func(s files.Splice) bool { return s.Start < splice.End && splice.Start < s.End }); other >= 0 {
			return nil, fmt.Errorf("edits[%d] and edits[%d] overlap in %s. Merge them into one edit or target disjoint regions.", other, i, args.Path)
		}
		splices = append(splices, splice)
	}
	slices.SortFunc(splices, func(a, b files.Splice) int { return a.Start - b.Start })
	return splices, nil
}

// locateBlock returns how often a text occurs and, if once, where.
func locateBlock(file *files.File, needle []byte) (files.Splice, int) {
	switch found, times, _ := file.Replace(needle, nil, 1); times {
	case 0:
		return findLoosely(file.Data, needle)
	case 1:
		if file.Recurs(found[0]) {
			return files.Splice{}, 2
		}
		return found[0], 1
	default:
		return files.Splice{}, times
	}
}

// findLoosely forgives what a model cannot see or type: blanks at the ends of
// lines, and the variants of quotes, dashes, spaces and accents.
func findLoosely(data, needle []byte) (first files.Splice, times int) {
	start, end, times := findFolded(folded(data), needle)
	if start == end {
		return first, 0
	}
	at := 0
	for p := range pieces(data) {
		next := at + len(p.text)
		if !p.verbatim && (at < start && start < next || at < end && end < next) {
			break // it would take half of what one character folds to
		}
		if at <= start && start < next {
			first.Start = p.start + start - at
		}
		if at = next; end <= next {
			first.End = p.end - (next - end)
			return first, times
		}
	}
	return first, 0
}

// respelt is a change from before to after, made to a text that matches before only
// loosely. What the change leaves alone stays as the file spells it.
func respelt(before, after, actual []byte) []byte {
	if bytes.Equal(before, actual) {
		return after
	}
	changes := udiff.Bytes(before, after)
	spellings := slices.DeleteFunc(udiff.Bytes(before, actual), func(s udiff.Edit) bool {
		return slices.ContainsFunc(changes, func(c udiff.Edit) bool {
			return c.Start < s.End && s.Start < c.End || s.Start == s.End && c.Start <= s.Start && s.Start <= c.End
		})
	})
	merged, err := udiff.ApplyBytes(before, append(changes, spellings...))
	if err != nil || !bytes.Equal(folded(merged), folded(after)) {
		return after // the two are too entangled to tell apart
	}
	return merged
}

// findFolded drops the blanks that a needle ends in only where a line ends there.
func findFolded(haystack, needle []byte) (start, end, times int) {
	trimmed, whole := folded(needle), folded(append(slices.Clip(needle), '.'))
	whole = whole[:len(whole)-1]
	sought, length := whole, len(whole)
	if !bytes.Contains(haystack, whole) {
		haystack, sought, length = append(haystack, '\n'), slices.Concat(trimmed, []byte("\n")), len(trimmed)
	}
	if start = bytes.Index(haystack, sought); start < 0 {
		return 0, 0, 0
	}
	return start, start + length, bytes.Count(haystack, sought)
}

// piece is what some bytes of a text fold to.
type piece struct {
	text       []byte
	start, end int
	verbatim   bool
}

func folded(data []byte) (text []byte) {
	for p := range pieces(data) {
		text = append(text, p.text...)
	}
	return text
}

func pieces(data []byte) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		at := 0
		for line := range bytes.Lines(data) {
			body, end := bytes.TrimRightFunc(line, unicode.IsSpace), at+len(line)
			for len(body) > 0 {
				p := nextPiece(body, at)
				if body, at = body[p.end-at:], p.end; !yield(p) {
					return
				}
			}
			if line[len(line)-1] == '\n' && !yield(piece{text: []byte("\n"), start: at, end: end}) {
				return
			}
			at = end
		}
	}
}

// nextPiece takes a run of ASCII, or one character with its accents.
func nextPiece(body []byte, at int) piece {
	plain := bytes.IndexFunc(body, func(r rune) bool { return r >= utf8.RuneSelf }) - 1 // the last may take an accent
	if plain < -1 {
		plain = len(body)
	}
	if plain > 0 {
		return piece{body[:plain], at, at + plain, true}
	}
	length := max(1, norm.NFKC.NextBoundary(body, true))
	return piece{bytes.Map(plainForm, norm.NFKC.Bytes(body[:length])), at, at + length, false}
}

func plainForm(r rune) rune {
	switch {
	case '‘' <= r && r <= '‛':
		return '\''
	case '“' <= r && r <= '‟':
		return '"'
	case '‐' <= r && r <= '―', r == '−':
		return '-'
	default:
		return r
	}
}
