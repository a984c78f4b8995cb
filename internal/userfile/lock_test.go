package userfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const holdEnv = "USERFILE_TEST_HOLD"

// TestMain doubles as another process, which holds a lock until stdin ends.
func TestMain(m *testing.M) {
	path := os.Getenv(holdEnv)
	if path == "" {
		os.Exit(m.Run())
	}
	unlock, err := Lock(context.Background(), path)
	if err != nil {
		panic(err)
	}
	defer unlock()
	fmt.Println("locked")
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func wantHeld(t *testing.T, path string) {
	t.Helper()
	if _, err := Lock(briefly(t), path); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("Lock of a held lock = %v, want the deadline", err)
	}
}

func TestLockExcludesGoroutines(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var holders atomic.Int32
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for range 200 {
				unlock, err := Lock(t.Context(), filepath.Join(dir, "lock"))
				if err != nil {
					t.Error(err)
					return
				}
				if n := holders.Add(1); n != 1 {
					t.Errorf("%d holders at once", n)
				}
				runtime.Gosched()
				holders.Add(-1)
				unlock()
			}
		})
	}
	wg.Wait()
	wantMode(t, dir, 0o700)
	wantEntries(t, dir)
}

func TestLockExcludesAProcessUntilItDies(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), holdEnv+"="+path)
	_, err := cmd.StdinPipe()
	must(t, err)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	wantHeld(t, path)

	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	unlock, err := Lock(t.Context(), path)
	must(t, err)
	unlock()
	wantEntries(t, filepath.Dir(path))
}

func TestSecondUnlockSparesTheNextHolder(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	first, err := Lock(t.Context(), path)
	must(t, err)
	first()
	second, err := Lock(t.Context(), path)
	must(t, err)
	defer second()
	first()
	wantHeld(t, path)
}
