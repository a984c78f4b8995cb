package claude

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/userfile"
)

const (
	// upsellFloor is past the count at which claude stops offering its other renderer.
	upsellFloor = 999
	// staleLock is the age at which claude itself breaks its lock.
	staleLock = 10 * time.Second
	lockRetry = 5 * time.Millisecond
)

// Preseed implements lanes.Preseeder. It marks as seen the first-run screens that
// would stop an unattended session, and trusts any working directory but home.
func (base) Preseed(ctx context.Context, r lanes.Request) error {
	path := configPath(r)
	unlock, err := lockAsClaudeDoes(ctx, path+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	return userfile.EditJSON(ctx, path, func(config userfile.Object) error {
		for _, seen := range []string{"hasCompletedOnboarding", "hasSeenAutoModeEntryWarning", "hasSeenAutoDefaultNudge"} {
			config.Set(seen, true)
		}
		if !config.Has("theme") {
			config.Set("theme", "dark")
		}
		var upsells float64
		if config.Get("fullscreenUpsellSeenCount", &upsells); upsells < upsellFloor {
			config.Set("fullscreenUpsellSeenCount", upsellFloor)
		}
		if r.InHome() {
			return nil
		}
		projects, err := config.Object("projects")
		if err != nil {
			return err
		}
		project, err := projects.Object(r.Workdir)
		if err != nil {
			return err
		}
		project.Set(trustKey, true)
		return nil
	})
}

func configPath(r lanes.Request) string {
	return filepath.Join(r.Folder(configDirKey, ""), ".claude.json")
}

// lockAsClaudeDoes takes the directory that a running claude makes while it
// rewrites its configuration.
func lockAsClaudeDoes(ctx context.Context, lock string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(lock), 0o700); err != nil {
		return nil, err
	}
	for {
		err := os.Mkdir(lock, 0o700)
		if !errors.Is(err, fs.ErrExist) {
			return func() { _ = os.Remove(lock) }, err
		}
		if info, err := os.Stat(lock); err == nil && time.Since(info.ModTime()) > staleLock && os.Remove(lock) == nil {
			continue
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("another claude is holding %s", lock)
		case <-time.After(lockRetry):
		}
	}
}
