package bench

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// The baseline is the plain way to do the job: ask tmux about each session in
// turn, do so again on a tick, and give an agent a fixed time to take its text.
const (
	baselineTick  = 2 * time.Second
	baselinePause = 750 * time.Millisecond
)

type commander func(name string, args ...string) *exec.Cmd

func (command commander) tmux(args ...string) string {
	return string(got(command("tmux", append([]string{"-u"}, args...)...).Output()))
}

// list runs 1 + 2N tmux processes.
func (command commander) list(saw func(session, screen string)) {
	for session := range strings.FieldsSeq(command.tmux("list-sessions", "-F", "#{session_name}")) {
		command.tmux("show-environment", "-t", "="+session+":")
		saw(session, command.tmux("capture-pane", "-p", "-J", "-S", "-200", "-t", "="+session+":"))
	}
}

// poll lists on each tick, the first of which is now.
func (command commander) poll(ctx context.Context, saw func(session, screen string)) {
	for tick := time.Tick(baselineTick); ctx.Err() == nil; {
		command.list(saw)
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
}

// runBaseline is a program, so that it pays for its start as ours does.
func runBaseline() {
	command := commander(exec.Command)
	if os.Args[1] == "list" {
		command.list(func(session, _ string) { fmt.Println(session) })
		return
	}
	target, prompt := os.Args[2], os.Args[3]
	command.tmux("send-keys", "-t", target, "-l", "--", prompt)
	time.Sleep(baselinePause)
	command.tmux("send-keys", "-t", target, "Enter")
}
