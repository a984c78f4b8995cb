package codex

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/text"
)

const (
	socketKey = "SHED_RC_CODEX_SOCKET"
	// serverPatience is how long the server has to open its socket.
	serverPatience = time.Minute
	// drainGrace is short because, mid-turn, a signal only makes the server wait
	// for the turn to end.
	drainGrace = 500 * time.Millisecond
)

// Live is codex as a private server with two clients: its terminal UI and the hub.
type Live struct{ Agent }

// Program implements lanes.Agent.
func (l Live) Program() lanes.Program {
	program := l.Agent.Program()
	program.Settings, program.Markers = append(program.Settings, socketKey), append(program.Markers, socketKey)
	return program
}

// Launch implements lanes.Agent. Trust and posture go on the UI, and the hub's
// turns inherit them.
func (Live) Launch(r lanes.Request) (lanes.Command, error) {
	flags := posture(r.Mode)
	if r.Mode == lanes.ModeDefault {
		flags = []string{"--ask-for-approval", "on-request", "--sandbox", "read-only"}
	}
	settings, _ := overrides(r) // this UI shows no trust dialog
	socket := filepath.Join(r.StateDir, "run", r.ID[:13]+".sock")
	return lanes.Command{
		Argv: slices.Concat([]string{r.Self, lanes.PaneCommand, r.Kind, socket}, settings, flags),
		Env:  map[string]string{socketKey: socket},
	}, nil
}

// Run implements lanes.Runner. It takes the socket's path and the UI's arguments.
func (Live) Run(args []string) int {
	if len(args) == 0 {
		return 2
	}
	status, err := runPair(args[0], args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return status
}

func runPair(socket string, uiArgs []string) (status int, err error) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP, syscall.SIGTERM)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT) // Ctrl-C is for the UI
	if err := os.MkdirAll(filepath.Dir(socket), 0o700); err != nil {
		return 0, err
	}
	defer func() {
		proc.Hold(os.Getpid()).End(drainGrace)
		target, _ := filepath.EvalSymlinks(socket)
		_, _ = os.Remove(target), os.Remove(socket)
	}()

	var log text.Tail
	server := exec.Command("codex", "app-server", "--listen", "unix://"+socket)
	server.Stdout, server.Stderr = &log, &log
	serverDone := start(server)
	failed := func(err error) error { return errors.Join(fmt.Errorf("codex app-server has ended\n%s", &log), err) }
	// The UI gives up at once if the socket is missing.
	for deadline := time.After(serverPatience); !exists(socket); {
		select {
		case err := <-serverDone:
			return 0, failed(err)
		case <-hangups:
			return 0, nil
		case <-deadline:
			return 0, errors.New("codex app-server did not open its socket")
		case <-time.After(10 * time.Millisecond):
		}
	}

	ui := exec.Command("codex", append([]string{"--remote", "unix://" + socket}, uiArgs...)...)
	ui.Stdin, ui.Stdout, ui.Stderr = os.Stdin, os.Stdout, os.Stderr
	select {
	case err := <-start(ui):
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			return max(1, exit.ExitCode()), nil
		}
		return 0, err
	case err := <-serverDone: // the UI would try to reconnect for ever
		return 0, failed(err)
	case <-hangups:
		return 0, nil
	}
}

// start returns a channel that receives how the command ended.
func start(cmd *exec.Cmd) <-chan error {
	cmd.WaitDelay = drainGrace
	done := make(chan error, 1)
	go func() { done <- cmd.Run() }()
	return done
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
