package lanes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// tailed is a file, its tail, and a fold that lists each record's "n".
type tailed struct {
	Tail
	t    *testing.T
	seen []string
}

func newTailed(t *testing.T) *tailed {
	f := &tailed{t: t}
	f.Tail = Tail{Path: filepath.Join(t.TempDir(), "log.jsonl"), Logf: func(string, ...any) { f.seen = append(f.seen, "logged") }}
	return f
}

func (f *tailed) Record(record gjson.Result, _ time.Time) {
	f.seen = append(f.seen, strings.Clone(record.Get("n").Raw))
}
func (f *tailed) Restart()          { f.seen = append(f.seen, "restart") }
func (f *tailed) Skipped(time.Time) { f.seen = append(f.seen, "skipped") }

func (f *tailed) write(flag int, content string) {
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
	if err != nil {
		f.t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(content); err != nil {
		f.t.Fatal(err)
	}
}

func (f *tailed) expect(want ...string) {
	f.t.Helper()
	f.Read(f)
	if !slices.Equal(f.seen, want) {
		f.t.Fatalf("got %v, want %v", f.seen, want)
	}
	f.seen = nil
}

func line(n, padding int) string {
	return fmt.Sprintf(`{"pad":"%s","n":%d}`+"\n", strings.Repeat("x", padding), n)
}

func TestTailSeesEachLineOnceHoweverItIsWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var content strings.Builder
	var want []string
	for n := range 60 {
		content.WriteString(line(n, random.IntN(1<<random.IntN(19))))
		want = append(want, fmt.Sprint(n))
	}
	f := newTailed(t)
	f.expect() // no file yet
	for rest := content.String(); rest != ""; {
		size := min(len(rest), 1+random.IntN(1<<random.IntN(18)))
		f.write(os.O_APPEND, rest[:size])
		f.Read(f)
		rest = rest[size:]
	}
	f.expect(want...)
}

func TestTailGoesOnAfterBadLines(t *testing.T) {
	f := newTailed(t)
	f.write(os.O_APPEND, "\ufeff{\"n\":1}\r\n\n{\"n\":\n[2]\n")
	f.expect("1", "logged", "logged")
	atLimit := MaxRecord + 1 - len(line(3, 0))
	f.write(os.O_APPEND, line(3, atLimit)+line(4, atLimit+1)+line(5, 0))
	f.expect("3", "logged", "5")
}

func TestTailRestartsWhenTheFileIsRewritten(t *testing.T) {
	f := newTailed(t)
	f.write(os.O_APPEND, line(1, 9))
	f.expect("1")
	f.write(os.O_TRUNC, line(2, 0))
	f.expect("restart", "2")
	f.write(os.O_TRUNC, line(3, 0)+line(4, 0)) // already past the old end
	f.expect("restart", "3", "4")
	if err := os.Rename(f.Path, f.Path+".old"); err != nil {
		t.Fatal(err)
	}
	f.write(os.O_TRUNC, line(3, 0)+line(4, 0))
	f.expect("restart", "3", "4")
}

func TestTailCatchesUpFromNearTheEnd(t *testing.T) {
	f := newTailed(t)
	f.write(os.O_APPEND, line(1, 0))
	if err := os.Truncate(f.Path, 1<<40); err != nil { // a terabyte, which no test could read
		t.Fatal(err)
	}
	f.write(os.O_APPEND, "\n"+line(2, 0))
	f.expect("skipped", "2")
}
