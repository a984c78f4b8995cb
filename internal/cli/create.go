package cli

import (
	"context"
	"encoding/base64"
	"io"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

type createFlags struct {
	rc.Options
	skip, promptStdin, planStdin bool
	framing                      string
}

func (a *app) create() *cobra.Command {
	var f createFlags
	cmd := &cobra.Command{
		Use:   "create",
		Short: "Start an agent in a new tmux session",
		Long: `Start an agent in a new, detached tmux session and print the session as JSON.

A prompt or a plan on stdin is sent as soon as the agent is ready. If that fails,
the text is saved and stderr gives the command that sends it.`,
		Example: `  echo 'fix the failing tests' | shed-ext-rc create --kind codex --workdir ~/api --prompt-stdin
  shed-ext-rc create --kind codex --skip --plan-stdin < plan.md
  shed-ext-rc create --kind claude-rc --name demo --wait`,
		Args: cobra.NoArgs,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error { return a.runCreate(cmd.Context(), m, &f) }),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.Kind, "kind", rc.DefaultKind, "what to run: "+strings.Join(rc.KindNames(), ", "))
	flags.StringVar(&f.Slug, "slug", "", "the session's short name (default: six random characters)")
	flags.StringVar(&f.Name, "name", "", "a name to show people (default: the slug)")
	flags.StringVar(&f.Workdir, "workdir", "", "where the agent works (default: $SHED_WORKSPACE, then $HOME)")
	flags.BoolVar(&f.Wait, "wait", false, "wait up to 20 s for the agent to start")
	flags.BoolVar(&f.promptStdin, "prompt-stdin", false, "send stdin as the first prompt")
	flags.BoolVar(&f.planStdin, "plan-stdin", false, "save stdin as a plan, and have the agent carry it out")
	flags.StringVar(&f.framing, "prompt-b64", "", "text, in base64, to put before the instruction to carry out the plan")
	flags.StringVar(&f.Mode, "permission-mode", "", "default, auto or skip; claude also takes its own modes. For the live kinds, default means ask")
	flags.BoolVar(&f.skip, "skip", false, "never ask for permission (--permission-mode skip)")
	flags.BoolVar(&f.InteractiveShell, "interactive-shell", false, "start the agent from bash -i, after ~/.bashrc")
	flags.StringVar(&f.CreatedBy, "created-by", "", "the calling tool, as tool/version")
	flags.StringVar(&f.Target, "target", "", "a label of the caller's own, returned as target_label")
	cmd.MarkFlagsMutuallyExclusive("skip", "permission-mode")
	cmd.MarkFlagsMutuallyExclusive("prompt-stdin", "plan-stdin")
	_ = cmd.MarkFlagDirname("workdir")
	complete(cmd, "kind", rc.KindNames)
	complete(cmd, "permission-mode", func() []string { return rc.ModesOf(f.Kind) })
	return cmd
}

func complete(cmd *cobra.Command, flag string, choices func() []string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp
	})
}

func (a *app) runCreate(ctx context.Context, m *rc.Machine, f *createFlags) error {
	if f.skip {
		f.Mode = lanes.ModeSkip
	}
	if err := a.readKickoff(f); err != nil {
		return err
	}
	// A caller that hangs up still has its prompt saved.
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	session, err := m.Create(ctx, f.Options)
	if err != nil {
		// Those who pass --wait read the outcome from the session.
		if session == nil || !f.Wait {
			return err
		}
		a.warn("%v", err)
	}
	return text.WriteJSON(a.stdout, session)
}

func (a *app) readKickoff(f *createFlags) (err error) {
	switch {
	case f.framing != "" && !f.planStdin:
		return rc.Errorf(rc.ErrInvalid, "--prompt-b64 goes with --plan-stdin; send a prompt alone with --prompt-stdin")
	case f.promptStdin:
		f.Prompt, err = a.readPrompt()
	case f.planStdin:
		framing, decodeErr := base64.StdEncoding.DecodeString(f.framing)
		if decodeErr != nil {
			return rc.Errorf(rc.ErrInvalid, "--prompt-b64 is not padded standard base64: %v", decodeErr)
		}
		f.Prompt = strings.TrimSpace(string(framing))
		f.Plan, err = io.ReadAll(io.LimitReader(a.stdin, text.MaxPrompt+1))
	}
	return err
}

// readPrompt reads stdin, less one final newline, and no further than it takes
// to see that there is too much.
func (a *app) readPrompt() (string, error) {
	if isTerminal(a.stdin) {
		a.warn("reading the prompt from the terminal; end it with Ctrl-D")
	}
	data, err := io.ReadAll(io.LimitReader(a.stdin, int64(text.MaxPrompt+len("\r\n")+1)))
	if err != nil {
		return "", err
	}
	return rc.CheckPrompt(withoutFinalNewline(string(data)))
}

func withoutFinalNewline(s string) string {
	return strings.TrimSuffix(strings.TrimSuffix(s, "\n"), "\r")
}
