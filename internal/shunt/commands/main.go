// Package commands is shunt's command line. Most commands pass their arguments
// on, so each reads its own, and only where it expects an option.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
	"shed-ext-rc/internal/shunt/hook"
	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/version"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

type command struct {
	name string
	run  func(*app, context.Context, []string) error
	// forms are its lines in the help, each "ARGUMENTS\tEFFECT". A hidden one has none.
	forms []string
}

func commands() []command {
	return []command{
		{"hosts", (*app).hosts, []string{"\tlist the configured hosts"}},
		{"run", (*app).run, []string{"@host CMD...\trun one command; its output and exit code pass through"}},
		{"read", (*app).read, []string{"@host FILE [START:END]\tprint a file with line numbers"}},
		{"edit", (*app).edit, []string{
			"@host FILE OLD NEW [--expected N] [--dry-run]\treplace text, if it occurs exactly N times (1)",
			"@host FILE --stdin [--dry-run]\tthe same, from {old, new, expected, base_sha, dry_run}",
		}},
		{"cp", (*app).cp, []string{"SRC DST\tcopy files; one side is @host:PATH"}},
		{"bg", (*app).bg, []string{"@host CMD... [--name LABEL]\tstart a job that outlasts the connection", "@host --list | --status JOB | --stop JOB\tmanage those jobs"}},
		{"get", (*app).get, []string{"@host URL [DIR]\thave the host download a file, in the background"}},
		{"checkout", (*app).checkout, []string{"@host FILE [--force]\tpull a file, to edit it here", "--list | --abandon LOCAL\tlist those files, or stop tracking one"}},
		{"commit", (*app).commit, []string{"[LOCAL] | --abandon LOCAL\tpush them back, unless they have changed there"}},
		{"log", (*app).log, []string{"[-n N]\tshow the last N things sent to hosts (50)"}},
		{"install", (*app).install, []string{"USER@HOST [--alias A] [--key PATH]\tregister a host, and print the hook's settings"}},
		{"hook", (*app).hook, []string{"\tclaude's PreToolUse hook"}},
		{"mcp", (*app).mcp, []string{"[--ssh-host H] [--ssh-cwd DIR] [--ssh-connect-timeout S]\tserve bash and file tools for any host, on stdio"}},
		{"pi-extension", (*app).piExtension, []string{"\tprint the extension that gives pi those tools"}},
		{"version", (*app).version, []string{"\tprint the version"}},
		{hook.ExecCommand, (*app).exec, nil},
		{shellCommand, (*app).remoteShell, nil},
		{channel.KeeperCommand, func(_ *app, _ context.Context, args []string) error { return channel.Keep(strings.Join(args, "")) }, nil},
	}
}

// app is what commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	dir            string
	settings       *config.Config
}

// exit is an exit status, and the reason for it unless that has been printed.
type exit struct {
	status int
	reason error
}

func (e exit) Error() string { return fmt.Sprint(e.reason) }

func usage(format string, args ...any) error { return exit{exitUsage, fmt.Errorf(format, args...)} }

// errForms stands for a usage error that the command's own forms explain.
var errForms = errors.New("usage")

// Main runs a command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, dir: config.Dir()}
	switch {
	case len(args) == 0:
		a.help()
		return exitUsage
	case slices.Contains([]string{"help", "-h", "--help"}, args[0]), len(args) == 2 && (args[1] == "-h" || args[1] == "--help"):
		a.help()
		return 0
	}
	i := slices.IndexFunc(commands(), func(c command) bool { return c.name == args[0] })
	if i < 0 {
		a.warn("there is no command %q; see `shunt help`", args[0])
		return exitUsage
	}
	c := commands()[i]
	err := c.run(a, context.Background(), args[1:])
	if errors.Is(err, errForms) {
		for _, form := range c.forms {
			arguments, _, _ := strings.Cut(form, "\t")
			a.warn("usage: shunt %s %s", c.name, arguments)
		}
		return exitUsage
	}
	if e, ok := errors.AsType[exit](err); err != nil && (!ok || e.reason != nil) {
		a.warn("%v", err)
	}
	return statusOf(err)
}

func statusOf(err error) int {
	e, isExit := errors.AsType[exit](err)
	failure, isFailure := errors.AsType[*channel.ExitError](err)
	switch {
	case err == nil:
		return 0
	case isExit:
		return e.status
	case isFailure:
		return failure.Status
	case errors.Is(err, channel.ErrLost), errors.Is(err, channel.ErrUnreachable):
		return sshconn.ExitFailed
	default:
		return exitFailed
	}
}

func (a *app) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, "shunt: "+format+"\n", args...)
}

func (a *app) printf(format string, args ...any) { _, _ = fmt.Fprintf(a.stdout, format, args...) }

func (a *app) help() {
	a.printf("shunt gives a coding agent hands on another machine, over ssh.\n\n" +
		"With the hook installed, the agent runs @ALIAS as a command to send its bash to that host,\n" +
		"@local to bring it back, and @status to ask. Its file tools stay local; for those, and for scripts:\n\n")
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for _, c := range commands() {
		for _, form := range c.forms {
			_, _ = fmt.Fprintf(table, "  shunt %s %s\n", c.name, form)
		}
	}
	_ = table.Flush()
	a.printf("\nRelative remote paths start in the login directory. Settings and state are in %s.\n", a.dir)
}

func (a *app) version(context.Context, []string) error {
	a.printf("shunt %s\n", version.Version)
	return nil
}

func (a *app) hook(context.Context, []string) error {
	return exit{status: hook.Main(a.stdin, a.stdout, a.stderr)}
}
