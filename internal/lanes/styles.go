package lanes

import (
	"iter"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/internal/text"
)

var (
	styleCode = Pattern(`\x1b\[([0-9;:]*)m`)
	// cursorOnDim is a cursor that an agent draws in reverse video over the first
	// letter of dim text.
	cursorOnDim = Pattern(`\x1b\[7m(?:\x1b\[[0-9;]*m)*([^\x1b\n])(\x1b\[0;2m)`)
)

// style is the part of a cell's look that carries meaning.
type style struct {
	dim bool
	highlight
}

// highlight is what can mark a selection.
type highlight struct {
	reverse    bool
	background string
}

func (s style) after(codes []string) style {
	for len(codes) > 0 {
		code, length := codes[0], 1
		if code == "38" || code == "48" || code == "58" { // a colour follows: 5;n or 2;r;g;b
			if length = 3; len(codes) > 1 && codes[1] == "2" {
				length = 5
			}
			length = min(length, len(codes))
		}
		switch {
		case code == "" || code == "0":
			s = style{}
		case code == "2" || code == "22":
			s.dim = code == "2"
		case code == "7" || code == "27":
			s.reverse = code == "7"
		case code == "49":
			s.background = ""
		case len(code) == 2 && code[0] == '4', len(code) == 3 && strings.HasPrefix(code, "10"):
			s.background = strings.Join(codes[:length], ";")
		}
		codes = codes[length:]
	}
	return s
}

// cells yields each character of a capture, newlines too, with its style.
func cells(capture string) iter.Seq2[rune, style] {
	return func(yield func(rune, style) bool) {
		var current style
		from := 0
		for _, match := range append(styleCode().FindAllStringSubmatchIndex(capture, -1), []int{len(capture), 0, 0, 0}) {
			for _, r := range ansi.Strip(capture[from:match[0]]) {
				if !yield(r, current) {
					return
				}
			}
			current, from = current.after(strings.Split(capture[match[2]:match[3]], ";")), match[1]
		}
	}
}

func separateDim(capture string) (plain, solid string) {
	var all, bright strings.Builder
	for r, style := range cells(cursorOnDim().ReplaceAllString(capture, "$2$1")) {
		all.WriteRune(r)
		if style.dim && r != '\n' {
			r = ' '
		}
		bright.WriteRune(r)
	}
	return all.String(), bright.String()
}

// OnlyStyles removes from a capture every escape sequence but those for styles.
func OnlyStyles(capture string) string {
	var b strings.Builder
	from := 0
	for _, match := range styleCode().FindAllStringIndex(capture, -1) {
		b.WriteString(text.Clean(capture[from:match[0]]) + capture[match[0]:match[1]])
		from = match[1]
	}
	return b.String() + text.Clean(capture[from:])
}
