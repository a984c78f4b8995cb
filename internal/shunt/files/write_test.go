package files

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/internal/shunt/channel"
)

// lostWrite is a write to a file on this machine, whose caller has heard nothing.
func lostWrite(t *testing.T) *UnsettledError {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	lost := &UnsettledError{path: filepath.Join(t.TempDir(), "f"), temp: ".shunt-lost", sha: Sum([]byte("new"))}
	if err := os.WriteFile(lost.path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	return lost
}

func TestASettledWriteCannotLandLater(t *testing.T) {
	lost := lostWrite(t)
	arrive := func(ctx context.Context, temp string) string {
		c, err := channel.Open(ctx, channel.Target{})
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		_, _ = c.Output(ctx, channel.Request{
			Script: channel.Script(Prelude, writeScript), Stdin: strings.NewReader("new"),
			Args: []string{lost.path, temp, "", "3", lost.sha, "3"},
		})
		data, _ := os.ReadFile(lost.path)
		return string(data)
	}
	if _, err := lost.Settle(t.Context(), channel.Target{}); !errors.Is(err, ErrNotWritten) {
		t.Fatal(err)
	}
	if got := arrive(t.Context(), lost.temp); got != "old" {
		t.Errorf("the lost write left %q", got)
	}
	if got := arrive(t.Context(), ".shunt-other"); got != "new" {
		t.Errorf("another write left %q", got)
	}
}

func TestSettlingSparesTheOnlyWholeCopy(t *testing.T) {
	lost := lostWrite(t)
	whole := filepath.Join(filepath.Dir(lost.path), lost.temp+".whole")
	if err := os.WriteFile(whole, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := lost.Settle(t.Context(), channel.Target{})
	if _, gone := os.Stat(whole); gone != nil || err == nil || !strings.Contains(err.Error(), lost.temp+".whole") {
		t.Errorf("got %v and %v", err, gone)
	}
}
