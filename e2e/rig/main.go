package rig

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
)

const (
	// runDirVar tells the test binary that it is the supervised copy, and
	// where its files go.
	runDirVar = "RIG_RUN_DIR"
	// isolatedVar tells that copy that its network namespace is still bare.
	isolatedVar = "RIG_NEW_NETWORK"
	// exitNotIsolated is how it reports that the namespace is unusable.
	exitNotIsolated = 125
)

// runDir holds the worlds and all that they share.
var runDir string

// Main runs a package's tests and exits. Call it from TestMain.
//
// The tests run in a second copy of the test binary. Where the system allows,
// that copy has only a loopback network, so no agent can reach a real service.
// The first copy stays to clean up, even after a panic, a timeout or Ctrl-C.
func Main(m *testing.M) {
	if os.Getenv(isolatedVar) != "" {
		_ = os.Unsetenv(isolatedVar)
		fmt.Fprintln(os.Stderr, "rig: running without network isolation:", enterLoopbackNetwork())
		os.Exit(exitNotIsolated)
	}
	if runDir = os.Getenv(runDirVar); runDir != "" {
		os.Exit(m.Run())
	}
	code, err := supervise()
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		code = 1
	}
	os.Exit(code)
}

func supervise() (code int, err error) {
	// Not $TMPDIR: on macOS that leaves too little room for a socket's path.
	tmp, err := filepath.EvalSymlinks("/tmp")
	if err != nil {
		return 0, err
	}
	dir, err := os.MkdirTemp(tmp, "rig")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, endProcesses(dir), os.RemoveAll(dir)) }()

	if isolation := newNetworkNamespace(); isolation != nil {
		code, err = runCopy(isolation, runDirVar+"="+dir, isolatedVar+"=1")
		if err == nil && code != exitNotIsolated {
			return code, nil
		}
	}
	return runCopy(nil, runDirVar+"="+dir)
}

// runCopy runs this program again, passing signals on. It fails only if the
// copy cannot start.
func runCopy(attr *syscall.SysProcAttr, env ...string) (code int, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	cmd := exec.Command(self, os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(os.Environ(), env...)
	cmd.SysProcAttr = attr

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer close(signals)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	go func() {
		for s := range signals {
			_ = cmd.Process.Signal(s)
		}
	}()
	_ = cmd.Wait() // The exit status says it all.
	if !cmd.ProcessState.Exited() {
		return 1, nil
	}
	return cmd.ProcessState.ExitCode(), nil
}

func requireMain(tb testing.TB) {
	tb.Helper()
	if runDir == "" {
		tb.Fatal("this package's TestMain must call rig.Main")
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}
