package files

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"shed-ext-rc/internal/shunt/channel"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Half of the files are large enough to be spliced on the far side.
func TestAnEditChangesOnlyTheMatchedBytes(t *testing.T) {
	c := must(channel.Open(t.Context(), channel.Target{}))
	defer c.Close()
	path, random := filepath.Join(t.TempDir(), "f"), rand.New(rand.NewPCG(1, 2))
	text := func(most int) (b []byte) {
		for range random.IntN(most + 1) {
			b = append(b, []string{"a", "b", "\n", "\n", "\r\n", "\x00", "\xe9", "é", "--\n", "1:2:"}[random.IntN(10)]...)
		}
		return b
	}
	filler, spliced := bytes.Repeat([]byte("filler\n"), 40_000), 0
	for round := range 200 {
		needle, replacement, before := slices.Concat(text(3), []byte("X"), text(3)), text(6), text(9)
		for range 1 + random.IntN(4) {
			before = slices.Concat(before, filler[:len(filler)*(round%2)*random.IntN(2)], text(20), needle, text(3))
		}
		if err := os.WriteFile(path, before, 0o600); err != nil {
			t.Fatal(err)
		}
		file := must(FetchAround(t.Context(), c, path, needle, nil))
		splices, _, _ := file.Replace(needle, replacement, bytes.Count(before, needle))
		written := must(file.Rewrite(splices).Do(t.Context(), c, channel.Target{}))
		want := bytes.ReplaceAll(before, needle, replacement)
		if !bytes.Equal(must(os.ReadFile(path)), want) || written.SHA != Sum(want) || !written.Verified || len(splices) != bytes.Count(before, needle) {
			t.Fatalf("round %d: replacing %q with %q went wrong", round, needle, replacement)
		}
		if !bytes.Equal(patch(before, file.Diff(splices).Hunks), want) {
			t.Fatalf("round %d: the diff is wrong:\n%q", round, file.Diff(splices).Unified("a", "b"))
		}
		if file.Data == nil {
			spliced++
		}
	}
	if spliced == 0 && runtime.GOOS == "linux" {
		t.Error("no file was spliced")
	}
}

// patch returns nothing if a hunk's numbers or lines do not fit.
func patch(before []byte, hunks []Hunk) []byte {
	old, next := slices.Collect(bytes.Lines(before)), 0
	var patched [][]byte
	for _, hunk := range hunks {
		if patched, next = append(patched, old[next:hunk.From-1]...), hunk.From-1; len(patched) != hunk.To-1 {
			return nil
		}
		for _, line := range hunk.Lines {
			if line.Kind != udiff.Delete {
				patched = append(patched, []byte(line.Content))
			}
			if line.Kind != udiff.Insert {
				if next++; string(old[next-1]) != line.Content {
					return nil
				}
			}
		}
	}
	return bytes.Join(append(patched, old[next:]...), nil)
}

func TestACommonTextIsCountedWithoutBeingListed(t *testing.T) {
	file := &File{excerpts: []excerpt{{data: bytes.Repeat([]byte("a\n"), 1000)}}}
	if splices, count, _ := file.Replace([]byte("a"), nil, 1); splices != nil || count != 1000 {
		t.Errorf("counted %d, and listed %d", count, len(splices))
	}
}

func TestTheDiffOfVeryManyMatches(t *testing.T) {
	for count, cut := range map[int]bool{200_000: false, 600_000: true} {
		file := &File{excerpts: []excerpt{{line: 1, data: bytes.Repeat([]byte("old,"), count)}}}
		splices, _, _ := file.Replace([]byte("old"), []byte("new"), count)
		diff := file.Diff(splices).Unified("a", "b")
		if strings.HasSuffix(diff, CutNotice+"\n") != cut || !cut && strings.Count(diff, "new,") != count {
			t.Errorf("%d matches give a diff of %d bytes: %.80q", count, len(diff), diff)
		}
	}
}

func TestAnEditCannotGrowAFilePastTheLimit(t *testing.T) {
	c := must(channel.Open(t.Context(), channel.Target{}))
	defer c.Close()
	path, before := filepath.Join(t.TempDir(), "f"), append(bytes.Repeat([]byte("filler\n"), 40_000), "last"...)
	if err := os.WriteFile(path, before, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(LimitKey, strconv.Itoa(len(before)))
	file := must(FetchAround(t.Context(), c, path, []byte("last"), nil))
	splices, _, _ := file.Replace([]byte("last"), []byte("last+"), 1)
	for limit, want := range map[string]string{os.Getenv(LimitKey): "over the limit", "64M": "a number of bytes"} {
		t.Setenv(LimitKey, limit)
		if _, err := file.Rewrite(splices).Do(t.Context(), c, channel.Target{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with a limit of %s: %v", limit, err)
		}
	}
}
