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

// bareCommand is a slash command, after which an agent may hint at arguments.
var bareCommand = lanes.Pattern(`^\s*/\S+\s*$`)

// showsAll tests that a draft is the text and no more.
func showsAll(text string) func(draft string) bool {
	want := skeleton(text)
	return func(draft string) bool {
		hinted := bareCommand().MatchString(text) && strings.HasPrefix(draft, strings.TrimSpace(text)+" ")
		return hinted || draft != "" && skeleton(draft) == want || chip().MatchString(draft)
	}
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

// leadOf returns the first few characters, or nothing. It ends inside a word,
// because an agent may trim each paste.
func leadOf(text string) (lead string) {
	runes, inWord := 0, false
	for i, r := range text {
		if inWord && !unicode.IsSpace(r) && !unicode.IsMark(r) {
			lead = text[:i]
		}
		if runes == leadRunes || runes > 0 && r == '\n' {
			break
		}
		if inWord = !unicode.IsSpace(r); inWord || runes > 0 {
			runes++
		}
	}
	return lead
}

func longestLine(pieces []string) (longest int) {
	for line := range strings.Lines(strings.Join(pieces, "")) {
		longest = max(longest, len(line))
	}
	return longest
}
