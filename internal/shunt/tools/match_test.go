package tools

import (
	"bytes"
	"testing"

	"shed-ext-rc/internal/shunt/files"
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

func TestACommonTextIsCountedWithoutMemory(t *testing.T) {
	file, needle, times := &files.File{Data: bytes.Repeat([]byte("a\n"), 1000)}, []byte("a"), 0
	if allocs := testing.AllocsPerRun(10, func() { _, times = locateBlock(file, needle) }); allocs > 0 || times != 1000 {
		t.Errorf("counted %d, with %v allocations", times, allocs)
	}
}
