package userfile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 2 * time.Millisecond

// Lock takes an exclusive lock on path, against other processes and other
// goroutines, waiting until ctx ends. The file exists only to be locked:
// unlock removes it. Calling unlock again does nothing.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), dirPerm); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	for {
		lock := flock.New(path)
		if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
			return nil, fmt.Errorf("lock %s: %w", path, err)
		}
		if stillLinked(lock) {
			return sync.OnceFunc(func() {
				os.Remove(path) // first, or we could remove the next holder's file
				_ = lock.Unlock()
			}), nil
		}
		_ = lock.Unlock()
	}
}

// stillLinked reports whether the locked file is the one at its path. The
// previous holder may have removed it between our open and our flock.
func stillLinked(lock *flock.Flock) bool {
	held, err := lock.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(held, named)
}
