package rc

import (
	"strings"
	"testing"
)

func TestOnlyOurOwnTextIsALeftover(t *testing.T) {
	long := "Please review this change. " + strings.Repeat("It has many words. ", 400) + "The end."
	for _, tc := range []struct {
		typed, draft string
		want         bool
	}{
		{"run the tests", "run the tests", true},
		{"run the tests", "run the tests twice", false},
		{"run the tests", "do not run the tests", false},
		{"run the tests", "tests", false},
		{"run the tests", "run the tests 世界", false},
		{long, leadOf(long), true},
		{long, long[len(long)-150:], true},
		{long, long[len(long)-150:] + " And mine.", false},
		{long, leadOf(long) + "[Pasted text #1 +3 lines]", true},
		{long, leadOf(long) + "[Pasted text #1] and [mine]", false},
		{long, "[Pasted text #2]", false},
	} {
		if got := leftoverRows(tc.draft, traceOf(tc.typed)); got > 0 != tc.want || leftoverRows(tc.draft, "") > 0 {
			t.Errorf("%q after %.20q: got %v", tc.draft, tc.typed, got)
		}
	}
}
