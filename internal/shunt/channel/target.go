package channel

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/sshconn"
)

// Target is a machine, and how to log in to it.
type Target struct {
	// Destination is ssh's. Without one, the target is this machine.
	Destination string
	// Key is the absolute path of an identity file, if ssh is to be given one.
	Key             string
	NoControlMaster bool
	// KnownOnly refuses a host whose key is not known yet.
	KnownOnly bool
	// ConnectTimeout is in seconds. Zero is ten.
	ConnectTimeout int
}

// name stands for the target in the names of its sockets.
func (t Target) name() string {
	t.ConnectTimeout = 0
	var edited int64 // an edit may have given the destination another meaning
	if info, err := os.Stat(filepath.Join(os.Getenv("HOME"), ".ssh", "config")); err == nil {
		edited = info.ModTime().UnixNano()
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%#v %d", t, edited)))
}

// sshArgs are for an ssh that runs in dir, unless that is empty. A relative
// ControlPath is never too long for a socket.
func (t Target) sshArgs(ctx context.Context, dir string) []string {
	checking := "accept-new"
	if t.KnownOnly || t.userIsStrict(ctx) {
		checking = "yes"
	}
	options := []string{
		"-o", "StrictHostKeyChecking=" + checking, "-o", "ConnectTimeout=" + strconv.Itoa(cmp.Or(t.ConnectTimeout, 10)),
		"-o", "ServerAliveInterval=15", "-o", "ServerAliveCountMax=3",
	}
	if t.Key != "" {
		options = append(options, "-i", t.Key)
	}
	if dir != "" && !t.NoControlMaster {
		options = append(options, "-o", "ControlMaster=auto", "-o", "ControlPath=./"+t.name()+".ssh", "-o", "ControlPersist=300")
	}
	return sshconn.Args(t.Destination, loop, options...)
}

// userIsStrict reports whether the user's own configuration refuses unknown host keys.
func (t Target) userIsStrict(ctx context.Context) bool {
	settings, _ := proc.Group(ctx, syscall.SIGKILL, "ssh", "-G", "--", t.Destination).Output()
	return bytes.Contains(settings, []byte("\nstricthostkeychecking true\n"))
}

// socketDir returns a directory that only this user can enter, or nothing.
func socketDir() string {
	for _, base := range []string{os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("HOME") + "/.cache"} {
		dir := filepath.Join(base, "shunt")
		if !filepath.IsAbs(base) || os.MkdirAll(dir, 0o700) != nil {
			continue
		}
		info, err := os.Lstat(dir)
		if err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && (info.Mode().Perm() == 0o700 || os.Chmod(dir, 0o700) == nil) {
			return dir
		}
	}
	return ""
}

// atShortPath calls use with a path to a socket that is short enough to bind.
// macOS has no such way round, and so no keeper in a deep directory.
func atShortPath[T any](dir, name string, use func(path string) (T, error)) (T, error) {
	const longest = 100
	path := filepath.Join(dir, name)
	if len(path) > longest {
		if opened, err := os.Open(dir); err == nil {
			defer opened.Close()
			path = fmt.Sprintf("/proc/self/fd/%d/%s", opened.Fd(), name)
		}
	}
	return use(path)
}
