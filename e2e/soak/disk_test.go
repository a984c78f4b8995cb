package soak

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"shed-ext-rc/e2e/rig"
)

// diskVar names the small tmpfs, if there is one.
const diskVar = "SOAK_DISK"

// A disk is the home directory of a world, and can be filled. Without a tmpfs, a
// limit on the size of files stands in for that.
type disk struct {
	world
	home string
	ssh  *rig.SSH
	// limit is a script that gives a process that limit.
	limit string
}

// fill leaves so many pages free, until free is called.
func (d *disk) fill(pages int) (free func()) {
	room := pages * os.Getpagesize()
	if os.Getenv(diskVar) == "" {
		d.setLimit(fmt.Sprintf("trap '' XFSZ; ulimit -f %d", room/512))
		return func() { d.setLimit("") }
	}
	path := filepath.Join(os.Getenv(diskVar), "ballast")
	err := os.WriteFile(path, make([]byte, 2<<20), 0o600)
	d.require(errors.Is(err, syscall.ENOSPC), "the disk is not full: %v", err)
	d.check(os.Truncate(path, int64(len(read(path))-room)))
	return func() { d.check(os.Remove(path)) }
}

func (d *disk) setLimit(script string) {
	if d.limit = script; d.ssh != nil {
		d.ssh.SetLogin(`case $0 in *bash) set -o posix; esac; `+script, "/bin/sh") // for blocks of 512 bytes
		d.ssh.Cut()
		d.await("a new login", func() bool { return d.run("", "shunt", "read", "@web", "/dev/null").Code == 0 })
	}
}

func (d *disk) run(stdin string, argv ...string) rig.Result {
	d.t.Helper()
	return d.Exec(stdin, "sh", append([]string{"-c", d.limit + "\nexec \"$@\"", "sh"}, argv...)...)
}

func (d *disk) path(name string) string { return filepath.Join(d.home, name) }

// put gives a file a text, or with none removes it.
func (d *disk) put(name, text string) {
	if d.check(os.RemoveAll(d.path(name))); text != "" {
		d.WriteFile(d.path(name), text)
	}
}

// checkTidy looks for temporary files, which are all hidden ones.
func (d *disk) checkTidy() {
	d.t.Helper()
	d.check(filepath.WalkDir(d.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), ".") && entry.Name() != ".claude.json" {
			return errors.New("left over: " + path)
		}
		return nil
	}))
}
