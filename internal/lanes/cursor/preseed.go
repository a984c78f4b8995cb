package cursor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/userfile"
)

// hookScript stands between hooks.json and the binary, which may move or go.
// Cursor takes any output, and exit status 2, as a verdict on what it is doing.
const hookScript = `#!/bin/sh
# Written by shed-ext-rc each time it starts cursor. Tells its hub of one event.
[ -z "$SHED_RC_SLUG" ] || %s %s cursor "$1" >/dev/null 2>&1
exit 0
`

// Preseed implements lanes.Preseeder. It adds our hook to the user's own.
func (Agent) Preseed(ctx context.Context, r lanes.Request) error {
	script := scriptPath(r)
	if err := userfile.Write(script, fmt.Appendf(nil, hookScript, shellescape.Quote(r.Self), lanes.HookCommand), 0o755); err != nil {
		return err
	}
	if err := os.Chmod(script, 0o755); err != nil {
		return err
	}
	dir := filepath.Join(r.Home, ".cursor")
	if mounted(dir, r.Home) {
		return fmt.Errorf("%s is on another filesystem than your home, so it may be another machine's, which has no %s; "+
			"for a feed, keep it local and share only ~/.config/cursor", dir, filepath.Base(script))
	}
	return userfile.EditJSON(ctx, filepath.Join(dir, "hooks.json"), func(config userfile.Object) error {
		if !config.Has("version") {
			config.Set("version", 1)
		}
		hooks, err := config.Object("hooks")
		if err != nil {
			return err
		}
		for _, event := range events {
			var entries []any
			if hooks.Get(event, &entries) && wired(entries, script) {
				continue
			}
			if err := hooks.Append(event, map[string]string{"command": shellescape.Quote(script) + " " + event}); err != nil {
				return err
			}
		}
		return nil
	})
}

func scriptPath(r lanes.Request) string { return filepath.Join(r.StateDir, "cursor-hook.sh") }

// Check implements lanes.Checker.
func (Agent) Check(r lanes.Request) error {
	if _, err := os.Stat(scriptPath(r)); errors.Is(err, fs.ErrNotExist) {
		return nil // the first session will wire them
	}
	path := filepath.Join(r.Home, ".cursor", "hooks.json")
	data, _ := os.ReadFile(path)
	for _, event := range events {
		entries, _ := gjson.GetBytes(data, "hooks."+event).Value().([]any)
		if !wired(entries, scriptPath(r)) {
			return fmt.Errorf("%s lacks our %s hook; the next create adds it, or says why it cannot", path, event)
		}
	}
	return nil
}

func wired(entries []any, script string) bool {
	return slices.ContainsFunc(entries, func(entry any) bool {
		fields, _ := entry.(map[string]any)
		command, _ := fields["command"].(string)
		return strings.Contains(command, script) || strings.Contains(command, shellescape.Quote(script))
	})
}

func mounted(dir, home string) bool {
	var inner, outer syscall.Stat_t
	return syscall.Stat(dir, &inner) == nil && syscall.Stat(home, &outer) == nil && inner.Dev != outer.Dev
}
