package files

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const contextLines = 3

// Hunk is a run of changed lines, with some context.
type Hunk struct {
	// From and To are the numbers of its first line, before and after.
	From, To int
	Lines    []udiff.Line
}

// Hunks shows what the splices do. Only the lines near them are compared.
func (f *File) Hunks(splices []Splice) (hunks []Hunk) {
	gained := 0
	for _, e := range f.excerpts {
		line, counted := e.line, 0
		for inside := e.within(splices); len(inside) > 0; {
			start, end, n := linesBefore(e.data, inside[0].Start), linesAfter(e.data, inside[0].End), 1
			for ; n < len(inside) && linesBefore(e.data, inside[n].Start) <= end; n++ {
				end = linesAfter(e.data, inside[n].End)
			}
			line, counted = line+bytes.Count(e.data[counted:start], []byte("\n")), start
			near := excerpt{offset: start, data: e.data[start:end]}
			before, after := string(near.data), string(apply(near.data, near.within(inside[:n])))
			diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines) // the edits are its own
			for _, h := range diff.Hunks {
				hunk := Hunk{From: line + h.FromLine - 1, To: line + h.FromLine - 1 + gained, Lines: h.Lines}
				hunks, gained = append(hunks, hunk), gained+hunk.count(udiff.Delete)-hunk.count(udiff.Insert)
			}
			inside = inside[n:]
		}
	}
	return hunks
}

// linesBefore returns where the context above an offset starts.
func linesBefore(data []byte, at int) int {
	for range 1 + contextLines {
		if at = bytes.LastIndexByte(data[:at], '\n'); at < 0 {
			break
		}
	}
	return at + 1
}

func linesAfter(data []byte, at int) int {
	for range 1 + contextLines {
		next := bytes.IndexByte(data[at:], '\n')
		if next < 0 {
			return len(data)
		}
		at += next + 1
	}
	return at
}

// count is the number of lines on the side that lacks those of one kind.
func (h Hunk) count(without udiff.OpKind) (n int) {
	for _, line := range h.Lines {
		if line.Kind != without {
			n++
		}
	}
	return n
}

// Mark is what starts a line of that kind in a diff.
func Mark(kind udiff.OpKind) string {
	return map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}[kind]
}

// Unified writes hunks as a unified diff.
func Unified(from, to string, hunks []Hunk) string {
	if len(hunks) == 0 {
		return ""
	}
	span := func(first, count int) string {
		switch count {
		case 0:
			return fmt.Sprintf("%d,0", first-1)
		case 1:
			return fmt.Sprint(first)
		default:
			return fmt.Sprintf("%d,%d", first, count)
		}
	}
	var diff strings.Builder
	fmt.Fprintf(&diff, "--- %s\n+++ %s\n", from, to)
	for _, h := range hunks {
		fmt.Fprintf(&diff, "@@ -%s +%s @@\n", span(h.From, h.count(udiff.Insert)), span(h.To, h.count(udiff.Delete)))
		for _, line := range h.Lines {
			if diff.WriteString(Mark(line.Kind) + line.Content); !strings.HasSuffix(line.Content, "\n") {
				diff.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	return diff.String()
}
