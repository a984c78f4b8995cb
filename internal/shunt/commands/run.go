package commands

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/sshconn"
)

//go:embed session.sh
var sessionScript string

// commandLine leaves one argument as it is, and keeps several as the words they are.
func commandLine(words []string) (string, error) {
	command := words[0]
	if len(words) > 1 {
		command = shellescape.QuoteCommand(words)
	}
	return command, channel.CheckCommand(command)
}

func (a *app) run(ctx context.Context, args []string) error {
	if len(args) < 2 {
		return errForms
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	command, err := commandLine(args[1:])
	if err != nil {
		return err
	}
	a.record(h, "run", command)
	return a.bash(ctx, h, " "+command) // the space keeps it from being an option
}

func (a *app) bash(ctx context.Context, h host, args ...string) error {
	return h.with(ctx, func(c *channel.Channel) error {
		status, err := c.Run(ctx, channel.Request{Script: channel.Bash, Args: args, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr})
		if errors.Is(err, channel.ErrLost) {
			return fmt.Errorf("%w; the command may have run in part or in full, and was not repeated", err)
		}
		return passOn(status, err)
	})
}

// exec runs a command that the hook has routed, and recorded.
func (a *app) exec(ctx context.Context, args []string) error {
	end := slices.Index(args, "--")
	if end < 0 || len(args) != end+3 {
		return usage("exec is for the hook; use `shunt run`")
	}
	options, sweep := args[:end], ""
	session := option(&options, "--session", "")
	if a.dir = option(&options, "--conf", a.dir); flag(&options, "--sweep") {
		sweep = "yes"
	}
	h, err := a.resolve("@" + args[end+1])
	if err != nil {
		return err
	}
	err = a.bash(ctx, h, channel.Script(sessionScript), "bash", session, sweep, args[end+2])
	if _, own := errors.AsType[exit](err); own || statusOf(err) != sshconn.ExitFailed {
		return err
	}
	_, _ = fmt.Fprintf(a.stderr, "[shunt] exit 255 is the transport's, not the command's: %v\n", err)
	return exit{status: sshconn.ExitFailed}
}
