package commands

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
	"shed-ext-rc/internal/userfile"
)

func (a *app) checkout(ctx context.Context, args []string) error {
	force := flag(&args, "--force")
	switch {
	case len(args) == 1 && args[0] == "--list":
		return a.listCheckouts()
	case len(args) != 2:
		return errForms
	case args[0] == "--abandon":
		return a.abandon(ctx, args[1])
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	remote := args[1]
	below := strings.TrimLeft(remote, "/")
	if !filepath.IsLocal(below) || !filepath.IsLocal(h.alias) {
		return usage("%q would be checked out beyond %s; give the path without ..", remote, a.checkoutDir())
	}
	if _, err := a.readManifest(); err != nil {
		return err
	}
	var file *files.File
	err = h.with(ctx, func(c *channel.Channel) (err error) {
		progress := a.progress("reading " + remote)
		defer progress.done()
		file, err = files.Fetch(ctx, c, remote, progress)
		return err
	})
	if err != nil {
		return err
	}
	local := realPath(filepath.Join(a.checkoutDir(), h.alias, below))
	err = a.changeManifest(ctx, func(m manifest) error {
		if err := m.mustHaveNoEdits(local, file.SHA); err != nil && !force {
			return err
		}
		if other := m[local].Remote; other != "" && path.Clean(other) != path.Clean(remote) && !force {
			return usage("%s is the copy of %s; give this file's absolute path, or replace that with --force", local, other)
		}
		m[local] = origin{Host: h.alias, Remote: remote, BaseSHA: file.SHA}
		return userfile.Write(local, file.Data, 0o600)
	})
	if err == nil {
		a.printf("%s\n", local)
	}
	return err
}

// mustHaveNoEdits passes a copy that is gone, or that the host has or had.
func (m manifest) mustHaveNoEdits(local, remoteSHA string) error {
	data, err := os.ReadFile(local)
	from, tracked := m[local]
	switch sum := files.Sum(data); {
	case errors.Is(err, os.ErrNotExist), sum == from.BaseSHA, sum == remoteSHA:
		return nil
	case tracked:
		return usage("%s has local edits. Push them with `shunt commit %[1]s`, keep the file untracked with "+
			"`shunt checkout --abandon %[1]s`, or drop them with --force", local)
	default:
		return usage("%s is not tracked, and differs from the host's; move it away, or replace it with --force", local)
	}
}

func (a *app) listCheckouts() error {
	m, err := a.readManifest()
	if err == nil && len(m) == 0 {
		a.printf("(no checkouts)\n")
	}
	for _, local := range slices.Sorted(maps.Keys(m)) {
		a.printf("%-60s  @%s:%s  sha=%.12s\n", local, m[local].Host, m[local].Remote, m[local].BaseSHA)
	}
	return err
}

func notTracked(local string) error {
	return fmt.Errorf("%s is not checked out; see `shunt checkout --list`", local)
}

func (a *app) abandon(ctx context.Context, path string) error {
	local := realPath(path)
	err := a.changeManifest(ctx, func(m manifest) error {
		if _, tracked := m[local]; !tracked {
			return notTracked(local)
		}
		delete(m, local)
		return nil
	})
	if err == nil {
		a.printf("abandoned %s (the file stays)\n", local)
	}
	return err
}
