package files

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const (
	contextLines = 3
	// maxCompared bounds a diff, which nobody reads past this size.
	maxCompared = 4 << 20
)

// Diff shows what an edit does.
type Diff struct {
	Hunks []Hunk
	// Cut means that the changes after these are left out.
	Cut bool
}

// Hunk is a run of changed lines, with some context.
type Hunk struct {
	// From and To are the numbers of its first line, before and after.
	From, To int
	Lines    []udiff.Line
}

// Diff compares only the lines near the splices.
func (f *File) Diff(splices []Splice) (d Diff) {
	gained, compared := 0, 0
	for _, e := range f.excerpts {
		line, counted := e.line, 0
		for inside := e.within(splices); len(inside) > 0; {
			start, end, n := neighbours(e.data, inside)
			compared += 2 * (end - start)
			for _, s := range inside[:n] {
				compared += len(s.Text) - (s.End - s.Start)
			}
			if d.Cut = compared > maxCompared; d.Cut {
				return d
			}
			line, counted = line+bytes.Count(e.data[counted:start], []byte("\n")), start
			near := excerpt{offset: start, data: e.data[start:end]}
			before, after := string(near.data), string(apply(near.data, near.within(inside[:n])))
			diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines) // the edits are its own
			for _, h := range diff.Hunks {
				hunk := Hunk{From: line + h.FromLine - 1, To: line + h.FromLine - 1 + gained, Lines: h.Lines}
				d.Hunks, gained = append(d.Hunks, hunk), gained+hunk.count(udiff.Delete)-hunk.count(udiff.Insert)
			}
			inside = inside[n:]
		}
	}
	return d
}

// neighbours returns how many of the first splices share their context, and its span.
func neighbours(data []byte, splices []Splice) (start, end, n int) {
	start, end = linesBefore(data, splices[0].Start), linesAfter(data, splices[0].End)
	for n = 1; n < len(splices); n++ {
		if bytes.IndexByte(data[splices[n-1].End:splices[n].End], '\n') < 0 {
			continue // a long line is not searched again for each splice
		}
		if linesBefore(data, splices[n].Start) > end {
			break
		}
		end = linesAfter(data, splices[n].End)
	}
	return start, end, n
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

// CutNotice ends a diff that is not whole.
const CutNotice = "[the rest of the diff is left out, as it is over 4 MiB]"

// Empty reports that nothing changes.
func (d Diff) Empty() bool { return len(d.Hunks) == 0 && !d.Cut }

// Unified writes it as a unified diff.
func (d Diff) Unified(from, to string) string {
	if d.Empty() {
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
	for _, h := range d.Hunks {
		fmt.Fprintf(&diff, "@@ -%s +%s @@\n", span(h.From, h.count(udiff.Insert)), span(h.To, h.count(udiff.Delete)))
		for _, line := range h.Lines {
			if diff.WriteString(Mark(line.Kind) + line.Content); !strings.HasSuffix(line.Content, "\n") {
				diff.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	if d.Cut {
		diff.WriteString(CutNotice + "\n")
	}
	return diff.String()
}
