package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Detached prepares a copy of this program that outlives the caller and its
// terminal, and keeps no directory busy.
func Detached(environ []string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return &exec.Cmd{
		Path: self, Args: append([]string{self}, args...), Env: environ, Dir: "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}, nil
}
