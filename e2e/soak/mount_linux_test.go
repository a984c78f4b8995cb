package soak

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// mountVar tells a copy of the test binary where to mount.
const mountVar = "SOAK_MOUNT"

// mountSmallDisk restarts the tests in a mount namespace of their own, with a
// small tmpfs that diskVar names. It returns if that is done or not allowed.
func mountSmallDisk() {
	self, err := os.Executable()
	if _, settled := os.LookupEnv(diskVar); settled || err != nil {
		return
	}
	if dir := os.Getenv(mountVar); dir != "" {
		if unix.Mount("soak", dir, "tmpfs", 0, "size=1m,mode=0700") != nil {
			dir = ""
		}
		runtime.LockOSThread() // capabilities belong to a thread
		_ = unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
		panic(syscall.Exec(self, os.Args, append(os.Environ(), diskVar+"="+dir)))
	}
	unshare := []string{"unshare", "--mount", "--propagation", "private"}
	if os.Getuid() != 0 {
		unshare = append(unshare, "--map-current-user", "--keep-caps")
	}
	dir := filepath.Join(filepath.Dir(self), "disk") // go test removes it with the binary
	if probe := exec.Command(unshare[0], append(unshare[1:], "true")...); probe.Run() == nil && os.MkdirAll(dir, 0o700) == nil {
		panic(syscall.Exec(probe.Path, slices.Concat(unshare, []string{self}, os.Args[1:]), append(os.Environ(), mountVar+"="+dir)))
	}
}
