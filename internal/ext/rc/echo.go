package rc

import (
	"strings"
	"unicode"

	"shed-ext-rc/internal/lanes"
)

// chip is what a composer shows in place of a long paste or an attachment.
var chip = lanes.Pattern(`\[(Pasted|Image)\b`)

// skeleton keeps the characters that survive any wrapping, and any difference of
// opinion between an agent and tmux about wide or combining ones.
func skeleton(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return -1
	}, s)
}

// showsAll tests that a draft is the text and no more.
func showsAll(text string) func(draft string) bool {
	want := skeleton(text)
	return func(draft string) bool { return draft != "" && skeleton(draft) == want || chip().MatchString(draft) }
}

// showsEnd tests that a draft has moved on from what it was to the end of the
// text. A composer scrolls, so it may hold little else.
func showsEnd(text, before string) func(draft string) bool {
	const enough = 40
	want := skeleton(text)
	return func(draft string) bool {
		got := skeleton(draft)
		return draft != "" && (draft != before || strings.Join(strings.Fields(text), " ") == before) &&
			(chip().MatchString(draft) || strings.HasSuffix(want, got[max(0, len(got)-enough):]))
	}
}

// leadOf returns the first few visible characters, with the space before them.
func leadOf(text string) string {
	runes := 0
	for i, r := range text {
		if runes == leadRunes || runes > 0 && r == '\n' {
			return text[:i]
		}
		if runes > 0 || !unicode.IsSpace(r) {
			runes++
		}
	}
	return text
}

func longestLine(pieces []string) (longest int) {
	for line := range strings.Lines(strings.Join(pieces, "")) {
		longest = max(longest, len(line))
	}
	return longest
}
