package channel

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/text"
)

const (
	// loginPatience is how long a login may take once it has connected.
	loginPatience = 30 * time.Second
	dialAttempts  = 5
)

// ErrUnreachable means that no request was sent.
var ErrUnreachable = errors.New("cannot reach the host")

// Open returns a channel: one of the keeper's if it has any, or else a new one.
func Open(ctx context.Context, t Target) (*Channel, error) {
	if t.Destination == "" {
		s, err := dial(ctx, t, "")
		return s.channel(), err
	}
	if err := sshconn.CheckDestination(t.Destination); err != nil {
		return nil, err
	}
	dir := socketDir()
	borrowed, keeper := borrow(dir, t)
	if borrowed != nil {
		return borrowed, nil
	}
	s, err := dial(ctx, t, dir)
	if keeper != nil {
		_ = keeper.Close() // which has it open more, now that there is a connection to share
	} else if err == nil && dir != "" {
		startKeeper(t)
	}
	return s.channel(), err
}

// session is a channel as the process that started its ssh has it.
type session struct {
	pipes
	process *os.Process
	began   time.Time
}

func (s *session) end() {
	_ = s.process.Signal(syscall.SIGTERM)
	s.close()
}

func (s *session) channel() *Channel {
	if s == nil {
		return nil
	}
	return &Channel{pipes: s.pipes, release: func(bool) { s.end() }}
}

// dial tries again where sshd has turned it away for being one of too many.
func dial(ctx context.Context, t Target, dir string) (*session, error) {
	for attempt := 1; ; attempt++ {
		s, err := dialOnce(ctx, t, dir)
		if err == nil || attempt == dialAttempts || !strings.Contains(err.Error(), "kex_exchange_identification") {
			return s, err
		}
		time.Sleep(rand.N(time.Duration(attempt) * 300 * time.Millisecond))
	}
}

func dialOnce(ctx context.Context, t Target, dir string) (*session, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(t.ConnectTimeout)*time.Second+loginPatience, errors.New("the login did not finish in time"))
	defer cancel()
	cmd := exec.Command("/bin/sh", "-c", loop)
	if t.Destination != "" {
		cmd = exec.Command("ssh", t.sshArgs(ctx, dir)...)
		cmd.Dir = dir
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, context.Cause(ctx))
	}
	s, err := start(cmd)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	stop := context.AfterFunc(ctx, s.end)

	var said text.Tail
	heard := make(chan error)
	go func() { heard <- sshconn.SkipTo(bufio.NewReader(io.TeeReader(s.pipes[2], &said)), greeting+"\n") }()
	if err = sshconn.SkipTo(bufio.NewReader(s.pipes[1]), greeting+"\n"); err != nil {
		_ = s.pipes[2].SetReadDeadline(time.Now().Add(200 * time.Millisecond))
	}
	err = errors.Join(err, <-heard)
	switch {
	case !stop():
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, context.Cause(ctx))
	case err != nil:
		s.end()
		return nil, fmt.Errorf("%w: %s", ErrUnreachable, sshconn.Explain(t.Destination, said.String()))
	}
	return s, nil
}

func start(cmd *exec.Cmd) (_ *session, err error) {
	var ours, theirs pipes
	defer func() { theirs.close() }()
	theirs[0], ours[0], err = os.Pipe()
	for i := 1; i < len(ours) && err == nil; i++ {
		ours[i], theirs[i], err = os.Pipe()
	}
	if err == nil {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
		// As under sshd, the watchdog then has a group of its own to end.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		err = cmd.Start()
	}
	if err != nil {
		ours.close()
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return &session{pipes: ours, process: cmd.Process, began: time.Now()}, nil
}
