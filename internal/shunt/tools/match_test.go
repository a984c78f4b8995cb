package tools

import (
	"bytes"
	"testing"
)

func FuzzFindLoosely(f *testing.F) {
	f.Add("a  \r\n“b” – cafe\u0301 x", "a\n\"b\" - café")
	f.Add("ﬁne\xe9", "ine")
	f.Add("x\u00a0y \n", "x y\n")
	f.Fuzz(func(t *testing.T, data, needle string) {
		found, times := findLoosely([]byte(data), []byte(needle))
		if times == 0 {
			return
		}
		// The blanks that a match ends in are not at the end of a line in the file.
		same := func(a, b []byte) bool {
			return bytes.Equal(bytes.TrimRight(folded(a), " "), bytes.TrimRight(folded(b), " "))
		}
		if taken := data[found.Start:found.End]; !same([]byte(taken), []byte(needle)) {
			t.Errorf("took %q", taken)
		}
	})
}
