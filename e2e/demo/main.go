// Command demo shows a session's life: a real codex, with a scripted model
// behind it, in a home directory, a tmux server and a hub of its own.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

// story is typed at a shell. The model does what follows a keyword such as RUN.
var story = []struct{ remark, command string }{
	{"Start codex in tmux, asking before it writes.", `shed-ext-rc create --kind codex-live --slug fix --workdir ~/api --permission-mode default --wait`},
	{"Send a message and wait for its reply.", `shed-ext-rc send fix 'What is here? RUN:ls' --wait`},
	{"Send another, which needs an approval.", `shed-ext-rc send fix 'Start a changelog. ASK:touch CHANGELOG.md' && shed-ext-rc wait fix`},
	{"See who needs you.", `shed-ext-rc status`},
	{"The agent's own terminal is live all the while.", `tmux -u capture-pane -p -t rc-fix | grep . | tail -n 8`},
	{"Answer from outside it.", `shed-ext-rc approve fix && shed-ext-rc wait fix --until needs_input && ls ~/api`},
	{"Read the conversation. The hub serves the same over HTTP.", `shed-ext-rc logs fix`},
	{"End the session.", `shed-ext-rc kill fix && shed-ext-rc status`},
}

func main() {
	binary := flag.String("binary", "bin/shed-ext-rc", "the program to show")
	codex := flag.String("codex", "e2e/agents/node_modules/.bin/codex", "the agent")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := play(ctx, *binary, *codex)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func play(ctx context.Context, binary, codex string) (err error) {
	s := new(stage)
	defer func() { err = errors.Join(err, s.strike()) }()
	if err := s.set(binary, codex); err != nil {
		return err
	}
	for _, step := range story {
		fmt.Printf("\n# %s\n$ %s\n", step.remark, step.command)
		if err := s.run(ctx, step.command); err != nil {
			return err
		}
	}
	return nil
}
