package rc

import (
	"strings"
	"unicode"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// chip is what a composer shows in place of a long paste or an attachment.
var chip = lanes.Pattern(`\[(Pasted|Image)\b`)

// bareCommand is a slash command, after which an agent may hint at arguments.
var bareCommand = lanes.Pattern(`^\s*/\S+\s*$`)

// showsAll tests that a draft is the text and no more.
func showsAll(typed string) func(draft string) bool {
	want := text.Skeleton(typed)
	return func(draft string) bool {
		hinted := bareCommand().MatchString(typed) && strings.HasPrefix(draft, strings.TrimSpace(typed)+" ")
		return hinted || draft != "" && text.Skeleton(draft) == want || chip().MatchString(draft)
	}
}

// showsEnd tests that a draft has moved on from what it was to the end of the
// text. A composer scrolls, so it may hold little else.
func showsEnd(typed, before string) func(draft string) bool {
	const enough = 40
	want := text.Skeleton(typed)
	return func(draft string) bool {
		got := text.Skeleton(draft)
		return draft != "" && (draft != before || strings.Join(strings.Fields(typed), " ") == before) &&
			(chip().MatchString(draft) || strings.HasSuffix(want, got[max(0, len(got)-enough):]))
	}
}

// leadOf returns the first few characters, or nothing. It ends inside a word,
// because an agent may trim each paste.
func leadOf(typed string) (lead string) {
	runes, inWord := 0, false
	for i, r := range typed {
		if inWord && !unicode.IsSpace(r) && !unicode.IsMark(r) {
			lead = typed[:i]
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
