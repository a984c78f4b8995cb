package tools

import (
	"bytes"
	"testing"
)

func TestBlanksAtTheEndOfALooseMatch(t *testing.T) {
	for _, c := range []struct{ data, needle, taken string }{
		{"if x == 2:", "x = ", ""},
		{"max_retries = 3", "max ", ""},
		{"say(“x”)\n    go()", "say(\"x\")\n    ", "say(“x”)\n    "},
		{"x == 1\nx =\n", "x = ", "x ="},
		{"“a”", "\"a\"  ", "“a”"},
		{"a\n\nb", "  ", ""},
	} {
		found, times := findLoosely([]byte(c.data), []byte(c.needle))
		if taken := c.data[found.Start:found.End]; taken != c.taken || times > 0 != (taken != "") {
			t.Errorf("%q in %q: took %q, of %d", c.needle, c.data, taken, times)
		}
	}
}

func TestALooseEditKeepsWhatItDoesNotChange(t *testing.T) {
	for _, c := range []struct{ actual, before, after, want string }{
		{`print("“hi” — x", 1)`, `print(""hi" - x", 1)`, `print(""hi" - x", 2)`, `print("“hi” — x", 2)`},
		{"one  \ntwo", "one\ntwo", "one\n2", "one  \n2"},
		{"a\r\nb\nc", "a\r\nb\r\nc", "A\r\nb\r\nC", "A\r\nb\nC"},
		{"1 ‘x’ 3", "1 'x' 3", "2 'y' 4", "2 ‘y’ 4"},
		{"a – b", "a - b", "a + b", "a + b"},
	} {
		if got := string(respelt([]byte(c.before), []byte(c.after), []byte(c.actual))); got != c.want {
			t.Errorf("%q became %q, want %q", c.actual, got, c.want)
		}
	}
}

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
