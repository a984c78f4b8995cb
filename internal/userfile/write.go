// Package userfile makes locked, atomic edits to files that users own, and
// changes nothing in them that it was not asked to change.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

const (
	dirPerm  = 0o700
	maxLinks = 40 // as in Linux
)

// Write atomically replaces the content of the file that path leads to,
// unless it is data already. An existing file keeps its mode; a new one gets
// perm whatever the umask, and private parent directories.
func Write(path string, data []byte, perm fs.FileMode) error {
	if err := write(path, data, perm); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte, perm fs.FileMode) error {
	path, err := resolve(path, maxLinks)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	old, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = os.MkdirAll(dir, dirPerm)
	} else if err == nil && bytes.Equal(old, data) {
		return nil
	}
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, data, perm, renameio.IgnoreUmask(), renameio.WithTempDir(dir))
}

// read is os.ReadFile for regular files only: a config file linked to
// /dev/null must not lead us to replace the device.
func read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return os.ReadFile(path)
}

// resolve is filepath.EvalSymlinks for a path that need not exist yet. It
// follows a chain of at most links dangling symlinks.
func resolve(path string, links int) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) {
		return resolved, err
	}
	// Nothing is cleaned before it is resolved: "link/.." is not ".".
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir, err = resolve(dir, links); err != nil {
		return "", err
	}
	path = filepath.Join(dir, name)
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path, nil // not a link: this is the name to create
	case links == 0:
		return "", syscall.ELOOP
	case !filepath.IsAbs(target):
		target = dir + "/" + target
	}
	return resolve(target, links-1)
}
