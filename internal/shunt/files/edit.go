package files

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strconv"

	"shed-ext-rc/internal/shunt/channel"
)

// Splice replaces the bytes from Start up to End.
type Splice struct {
	Start, End int
	Text       []byte
}

// FetchAround is Fetch for a caller who will only Replace the needle. Of a large
// file it moves only the lines near the matches.
func FetchAround(ctx context.Context, c *channel.Channel, path string, needle []byte, progress io.Writer) (*File, error) {
	const longEnough = 1000
	lines := bytes.FieldsFunc(needle, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
	longest := slices.MaxFunc(append(lines, nil), func(a, b []byte) int { return len(a) - len(b) })
	// One more line may be joined to the last.
	return fetch(ctx, c, path, longest[:min(len(longest), longEnough)], bytes.Count(needle, []byte("\n"))+1+contextLines, progress)
}

// Replace counts the occurrences of a needle, which is not empty. If there is
// none as given, it tries both texts with LF and then with CRLF. It lists them only
// if they are as many as expected: the list could be many times the file's size.
func (f *File) Replace(needle, replacement []byte, expected int) (splices []Splice, count int, normalized bool) {
	for _, ending := range []string{"", "\n", "\r\n"} {
		needle := WithEndings(needle, ending)
		for _, e := range f.excerpts {
			count += bytes.Count(e.data, needle)
		}
		if count == 0 {
			continue
		}
		if count == expected {
			splices = f.splices(needle, WithEndings(replacement, ending))
		}
		return splices, count, ending != ""
	}
	return nil, 0, false
}

func (f *File) splices(needle, replacement []byte) (all []Splice) {
	for _, e := range f.excerpts {
		for at := 0; ; at += len(needle) {
			next := bytes.Index(e.data[at:], needle)
			if next < 0 {
				break
			}
			at += next
			all = append(all, Splice{e.offset + at, e.offset + at + len(needle), replacement})
		}
	}
	return all
}

// Recurs reports whether what a splice replaces starts again within it, which
// Replace does not count.
func (f *File) Recurs(s Splice) bool {
	e := f.excerptOf(s)
	from, length := e.data[s.Start-e.offset:], s.End-s.Start
	return bytes.Contains(from[1:min(len(from), 2*length-1)], from[:length])
}

func (f *File) excerptOf(s Splice) excerpt {
	return f.excerpts[slices.IndexFunc(f.excerpts, func(e excerpt) bool { return s.End <= e.offset+len(e.data) })]
}

// InLines returns a splice that does not start in the midst of a CRLF, and the
// ending that lines have there.
func (f *File) InLines(s Splice) (_ Splice, ending string) {
	e := f.excerptOf(s)
	at := s.Start - e.offset
	newline := bytes.LastIndexByte(e.data, '\n')
	if next := bytes.IndexByte(e.data[at:], '\n'); next >= 0 {
		newline = at + next
	}
	if newline < 1 || e.data[newline-1] != '\r' {
		return s, "\n"
	}
	if newline == at {
		s.Start--
	}
	return s, "\r\n"
}

// WithEndings gives all lines one ending, unless that is empty.
func WithEndings(text []byte, ending string) []byte {
	if ending == "" {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\n"), []byte(ending))
}

// within returns the splices, which are in order, that fall in the excerpt.
func (e excerpt) within(splices []Splice) (inside []Splice) {
	for _, s := range splices {
		if s.Start >= e.offset && s.End <= e.offset+len(e.data) {
			inside = append(inside, Splice{s.Start - e.offset, s.End - e.offset, s.Text})
		}
	}
	return inside
}

func apply(data []byte, splices []Splice) []byte {
	result, kept := make([]byte, 0, len(data)), 0
	for _, s := range splices {
		result, kept = append(append(result, data[kept:s.Start]...), s.Text...), s.End
	}
	return append(result, data[kept:]...)
}

// Rewrite returns the write that makes the splices, which are in order and apart.
func (f *File) Rewrite(splices []Splice) Write {
	w := Write{Path: f.Path, Base: f.SHA}
	if f.Whole() {
		w.Data = apply(f.Data, splices)
		return w
	}
	take := func(from string, offset, length int) {
		if w.size += length; length > 0 {
			w.plan = append(w.plan, from, strconv.Itoa(offset), strconv.Itoa(length))
		}
	}
	kept := 0
	for _, e := range f.excerpts {
		edited := apply(e.data, e.within(splices))
		take("old", kept, e.offset-kept)
		take("new", len(w.Data), len(edited))
		w.Data, kept = append(w.Data, edited...), e.offset+len(e.data)
	}
	take("old", kept, f.Size-kept)
	return w
}
