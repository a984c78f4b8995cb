// Package cli is the command line of shed-ext-rc. Stdout carries a command's
// result and nothing else; errors, warnings and help go to stderr.
package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const name = "shed-ext-rc"

// The exit codes.
const (
	exitOK = iota
	exitFailed
	exitInvalid
	exitTaken
	exitNotFound
	exitTimeout = 124 // as timeout(1) has it
)

// app is what commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	machine        func() (*rc.Machine, error)
	// json is the --json flag of whichever command runs.
	json    bool
	colours bool
	// started tells a command's own errors from those of parsing its arguments.
	started bool
}

// Main runs a command line and returns its exit code.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	// An agent waits for its hooks, so they skip all that other commands set up.
	if len(args) > 0 && args[0] == lanes.HookCommand {
		relayHook(args[1:], stdin, stdout)
		return exitOK
	}
	if len(args) > 1 && args[0] == lanes.PaneCommand {
		if runner, ok := rc.RunnerOf(args[1]); ok {
			return runner.Run(args[2:])
		}
	}
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	a.colours = isTerminal(stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	a.machine = sync.OnceValues(func() (*rc.Machine, error) { return rc.Open(a.warn) })
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	if err == nil {
		return exitOK
	}
	if !a.started {
		if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
			err = fmt.Errorf("%w; put -- before text that starts with a hyphen", err)
		}
		// Callers know an old binary by the standard library's words for this.
		a.warn("%s\nSee `%s --help`.", strings.Replace(strings.TrimSpace(err.Error()), "unknown flag", "flag provided but not defined", 1), cmd.CommandPath())
		return exitInvalid
	}
	code, message := exitCode(err), err.Error()
	if code == exitFailed {
		// Callers would take these words to mean that this binary is not installed.
		message = strings.NewReplacer("command not found", "command is missing",
			"no such file or directory", "path does not exist", "No such file or directory", "Path does not exist").Replace(message)
	}
	a.warn("%s", message)
	return code
}

func exitCode(err error) int {
	status := 0
	if refusal, ok := errors.AsType[*wire.Error](err); ok && refusal.Code != wire.Forbidden && !refusal.Uncertain {
		status = refusal.Code.Status()
	}
	switch {
	case errors.Is(err, errTimeout):
		return exitTimeout
	case status == http.StatusNotFound:
		return exitNotFound
	case status/100 == 4:
		return exitInvalid
	case errors.Is(err, rc.ErrInvalid), errors.Is(err, rc.ErrRefused):
		return exitInvalid
	case errors.Is(err, rc.ErrTaken):
		return exitTaken
	case errors.Is(err, rc.ErrNotFound):
		return exitNotFound
	default:
		return exitFailed
	}
}

func (a *app) warn(format string, args ...any) {
	_, _ = fmt.Fprintf(a.stderr, "%s: %s\n", name, text.Clean(fmt.Sprintf(format, args...)))
}

// run adapts a command's work to cobra.
func (a *app) run(work func(cmd *cobra.Command, m *rc.Machine) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		a.started = true
		m, err := a.machine()
		if err != nil {
			return err
		}
		return work(cmd, m)
	}
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	var showVersion bool
	root := &cobra.Command{
		Use:   name,
		Short: "Start coding agents in tmux, and watch and steer them from anywhere",
		Example: `  shed-ext-rc create --kind codex-live --slug fix --workdir ~/api --wait
  shed-ext-rc send fix 'fix the failing tests' --wait
  shed-ext-rc status`,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(*cobra.Command, []string) error {
			if showVersion {
				return a.printVersion()
			}
			return errors.New("no command given")
		},
	}
	root.Flags().BoolVarP(&showVersion, "version", "v", false, "print the version")
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	help := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.SetOut(a.stderr)
		help(cmd, args)
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Everyday commands:", a.create(), a.status(), a.send(), a.wait(), a.logs(), a.approve(), a.deny(), a.answer(), a.interrupt(), a.attach(), a.kill())
	group("Commands that need no hub, for programs:", a.list(), a.probe(), a.prompt(), a.acceptTrust(), a.capabilities())
	root.AddCommand(a.gateway(), a.serve(), a.doctor(), a.version(), a.probeAgents(), a.bridge())
	return root
}
