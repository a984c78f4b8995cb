package proc

import (
	"context"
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

// Group prepares a program that runs apart from our terminal. When ctx ends, it
// and all that it has started get the signal.
func Group(ctx context.Context, signal syscall.Signal, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, signal) }
	return cmd
}
