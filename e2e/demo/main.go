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
	"slices"
	"syscall"
)

// A step is typed at a shell.
type step struct{ remark, command string }

// In the story, the model does what follows a keyword such as RUN.
var story = []step{
	{"Start codex in tmux, asking before it writes.", `shed-ext-rc create --kind codex-live --slug fix --workdir ~/api --permission-mode default --wait`},
	{"Send a message and wait for its reply.", `shed-ext-rc send fix 'What is here? RUN:ls' --wait`},
	{"Send another, which needs an approval.", `shed-ext-rc send fix 'Start a changelog. ASK:touch CHANGELOG.md' && shed-ext-rc wait fix`},
	{"See who needs you.", `shed-ext-rc status`},
	{"The agent's own terminal is live all the while.", `tmux -u capture-pane -p -t rc-fix | grep . | tail -n 8`},
	{"Answer from outside it.", `shed-ext-rc approve fix && shed-ext-rc wait fix --until needs_input && ls ~/api`},
	{"Read the conversation. The hub serves the same over HTTP.", `shed-ext-rc logs fix`},
}

var (
	ending = []step{{"End the session.", `shed-ext-rc kill fix && shed-ext-rc status`}}
	// pageEnding lasts until the demo is interrupted.
	pageEnding = []step{
		{"Leave it with a question for you, beside a shell.", `shed-ext-rc send fix 'Add a licence. ASK:touch LICENSE' && shed-ext-rc create --kind shell --slug scratch`},
		{"Open this URL. The model obeys SAY:words, RUN:command and ASK:command. Ctrl-C ends the demo.", `exec shed-ext-rc gateway --listen 127.0.0.1:0`},
	}
)

func main() {
	binary := flag.String("binary", "bin/shed-ext-rc", "the program to show")
	codex := flag.String("codex", "e2e/agents/node_modules/.bin/codex", "the agent")
	page := flag.Bool("page", false, "end with the web page running")
	flag.Parse()
	if *page {
		ending = pageEnding
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err := play(ctx, *binary, *codex)
	interrupted := ctx.Err() != nil
	if stop(); err != nil && !interrupted {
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
	for _, step := range slices.Concat(story, ending) {
		fmt.Printf("\n# %s\n$ %s\n", step.remark, step.command)
		if err := s.run(ctx, step.command); err != nil {
			return err
		}
	}
	return nil
}
