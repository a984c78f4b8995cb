// Package lanetest loads the recorded screens and transcripts for lanes' tests,
// and prints what a lane makes of them in a form that is easy to compare.
package lanetest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// testdata is relative to an agent's package.
const testdata = "../../../testdata"

var update = flag.Bool("update", false, "rewrite the golden feeds")

// File returns a recording, named by its path below testdata.
func File(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(testdata, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Pane makes a pane from a title on the first line and a capture below it.
func Pane(recording string) *lanes.Pane {
	title, capture, _ := strings.Cut(recording, "\n")
	return &lanes.Pane{Title: title, Screen: lanes.ParseScreen(capture), History: capture}
}

// Recorded returns a recorded screen, such as "codex/ready".
func Recorded(tb testing.TB, name string) *lanes.Pane {
	tb.Helper()
	return Pane(File(tb, "screens/"+name+".txt"))
}

// Describe prints a reading, leaving out what is unset.
func Describe(r lanes.Reading) string {
	parts := []string{string(r.State)}
	if r.Composer != nil {
		parts = append(parts, fmt.Sprintf("composer %q", r.Composer.Draft))
	}
	if r.Dialog != nil {
		parts = append(parts, strings.TrimSpace(string(r.Dialog.Kind)+" "+r.Dialog.TowardYes))
	}
	if r.Busy {
		parts = append(parts, "busy")
	}
	if r.URL != "" {
		parts = append(parts, r.URL)
	}
	return strings.Join(parts, ", ")
}

// ReadsRecorded checks the reading of every screen recorded in dir, by name.
func ReadsRecorded(t *testing.T, agent lanes.Agent, dir string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, name := range recordedNames(t, dir) {
		got[name] = Describe(agent.Read(Recorded(t, dir+"/"+name)))
	}
	Same(t, got, want)
}

// Reads checks the reading of each screen, given as to Pane.
func Reads(t *testing.T, agent lanes.Agent, want map[string]string) {
	t.Helper()
	for screen, reading := range want {
		if got := Describe(agent.Read(Pane(screen))); got != reading {
			t.Errorf("read %s, want %s, from:\n%s", got, reading, screen)
		}
	}
}

func recordedNames(tb testing.TB, dir string) (names []string) {
	tb.Helper()
	entries, err := os.ReadDir(filepath.Join(testdata, "screens", dir))
	if err != nil {
		tb.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".txt"))
	}
	return names
}

// Fold gives a fold each line of a transcript.
func Fold(fold lanes.Fold, transcript string) {
	for line := range strings.Lines(transcript) {
		fold.Record(gjson.Parse(line), time.Unix(0, 0))
	}
}

// Rows prints feed rows, one line each.
func Rows(rows []wire.Message) (lines []string) {
	for _, row := range rows {
		switch {
		case row.Tool != nil:
			lines = append(lines, fmt.Sprintf("%s %s: %s", row.Type, row.Tool.Name, row.Tool.Detail))
		case row.Type == wire.TypeText:
			lines = append(lines, row.Role+": "+row.Text)
		default:
			lines = append(lines, row.Type+": "+row.Text)
		}
	}
	return lines
}

// Golden compares feed rows with a file below testdata, which -update rewrites.
func Golden(tb testing.TB, name string, rows []wire.Message) {
	tb.Helper()
	var got strings.Builder
	for _, line := range Rows(rows) {
		got.WriteString(strings.ReplaceAll(line, "\n", "⏎") + "\n")
	}
	if *update {
		if err := os.WriteFile(filepath.Join(testdata, name), []byte(got.String()), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	Same(tb, got.String(), File(tb, name))
}

// Same fails the test with the difference, if there is one.
func Same[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got)\n%s", diff)
	}
}
