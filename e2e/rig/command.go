package rig

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// A Result is what a finished command left.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs the product with empty input.
func (w *World) Run(args ...string) Result {
	w.tb.Helper()
	return w.RunStdin("", args...)
}

// RunStdin runs the product with the given input.
func (w *World) RunStdin(stdin string, args ...string) Result {
	w.tb.Helper()
	return w.run(stdin, Binary(w.tb), args...)
}

// Exec is RunStdin for any program on the world's PATH.
func (w *World) Exec(stdin, name string, args ...string) Result {
	w.tb.Helper()
	return w.run(stdin, name, args...)
}

// Command prepares a program from the world's PATH to run in Home with the
// world's environment. If it is left running, it ends with the world.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	return w.command(context.Background(), name, args...)
}

func (w *World) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	path := lookPath(w.env["PATH"], name)
	cmd := exec.CommandContext(ctx, path, args...)
	if path == "" {
		cmd.Err = fmt.Errorf("%s is not on the world's PATH", name)
	}
	cmd.Dir = w.Home
	cmd.Env = w.Env()
	cmd.WaitDelay = 5 * time.Second // A daemon that keeps our pipes must not hang the test.
	return cmd
}

// run fails the test if the command cannot start, hangs, or leaves a process
// holding its output open.
func (w *World) run(stdin, name string, args ...string) Result {
	w.tb.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*Patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := w.command(ctx, name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = ctx.Err()
	}
	if err != nil {
		w.tb.Fatalf("%s %.200q: %v\n%s", name, args, err, &stderr)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func (w *World) mustRun(stdin, name string, args ...string) (stdout string) {
	w.tb.Helper()
	result := w.run(stdin, name, args...)
	if result.Code != 0 {
		w.tb.Fatalf("%s %.200q: exit code %d\n%s", name, args, result.Code, result.Stderr)
	}
	return result.Stdout
}
