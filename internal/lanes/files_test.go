package lanes

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestFileWatchFindsAFileInDirectoriesYetToBeMade(t *testing.T) {
	working := NewNotifier()
	defer working.Close()
	for name, notifier := range map[string]*Notifier{"kernel": working, "polling": {}} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a", "b", "log-1")
			watch := notifier.Watch()
			for _, change := range []func() error{
				func() error { return os.MkdirAll(filepath.Dir(path), 0o700) },
				func() error { return os.WriteFile(path, nil, 0o600) },
				func() error { return os.Remove(path) },
			} {
				watch.Follow(filepath.Join(filepath.Dir(path), "log-"))
				if err := change(); err != nil {
					t.Fatal(err)
				}
				select {
				case <-watch.Changed():
				case <-time.After(time.Minute):
					t.Fatal("the change went unnoticed")
				}
			}
			watch.Follow()
		})
	}
	if left := working.kernel.WatchList(); len(left) > 0 {
		t.Errorf("still watching %v", left)
	}
}
