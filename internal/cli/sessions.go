package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// call is a command's run on one session.
type call struct {
	*rc.Machine
	slug string
	// args are those after the slug.
	args []string
}

// onSession completes a command that acts on the session named by --slug or by
// its first argument. more checks the arguments after that.
func (a *app) onSession(cmd *cobra.Command, more cobra.PositionalArgs, work func(context.Context, call) error) *cobra.Command {
	var c call
	cmd.Flags().StringVar(&c.slug, "slug", "", "the session, if not given as the first argument")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !cmd.Flags().Changed("slug") && len(args) > 0 {
			c.slug, args = args[0], args[1:]
		}
		if c.args = args; c.slug == "" && cmd.Annotations[sessionOptional] == "" {
			return errors.New("which session? Give its slug")
		}
		return more(cmd, args)
	}
	cmd.RunE = a.run(func(cmd *cobra.Command, m *rc.Machine) error {
		c.Machine = m
		return work(cmd.Context(), c)
	})
	complete(cmd, "slug", a.slugs)
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return a.slugs(), cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

// sessionOptional is the annotation of a command that can do without a session.
const sessionOptional = "session-optional"

// atMost checks that no more than n arguments follow the session.
func atMost(n int) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > n {
			return fmt.Errorf("unexpected argument %q; quote text that has spaces", args[n])
		}
		return nil
	}
}

func (a *app) slugs() []string {
	m, err := a.machine()
	if err != nil {
		return nil
	}
	slugs, _ := m.Slugs(context.Background())
	return slugs
}

func (a *app) list() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "Print every session, and this machine's capabilities, as JSON",
		Example: `  shed-ext-rc list | jq -r '.rc_sessions[] | "\(.slug) \(.state) \(.activity)"'`,
		Args:    cobra.NoArgs,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error {
			listing, err := m.List(cmd.Context())
			if err != nil {
				return err
			}
			return text.WriteJSON(a.stdout, listing)
		}),
	}
}

func (a *app) probe() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "probe SLUG",
		Short:   "Print one session as JSON",
		Example: "  shed-ext-rc probe fix",
	}, atMost(0), func(ctx context.Context, c call) error {
		session, err := c.Look(ctx, c.slug)
		if err != nil {
			return err
		}
		if session.Info.State == wire.Dead {
			a.warn("%s", session.LastWords())
		}
		return text.WriteJSON(a.stdout, session.Info)
	})
}

func (a *app) prompt() *cobra.Command {
	var sessionID string
	cmd := a.onSession(&cobra.Command{
		Use:   "prompt SLUG",
		Short: "Type stdin into a session and submit it",
		Long: `Type stdin into a session's terminal and submit it.

Nothing is typed while a dialog is up or someone's unsent text is in the prompt.`,
		Example: "  echo 'now add a test' | shed-ext-rc prompt fix",
	}, atMost(0), func(ctx context.Context, c call) error {
		prompt, err := a.readPrompt()
		if err != nil {
			return err
		}
		signal.Ignore(syscall.SIGHUP) // a dropped connection must not leave half a prompt
		return c.Deliver(ctx, rc.Delivery{Slug: c.slug, SessionID: sessionID, Text: prompt})
	})
	cmd.Flags().StringVar(&sessionID, "session-id", "", "send only if the session still has this id")
	return cmd
}

func (a *app) acceptTrust() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "accept-trust SLUG",
		Short:   "Answer yes to a session's trust dialog, if it is up",
		Example: "  shed-ext-rc accept-trust fix",
	}, atMost(0), func(ctx context.Context, c call) error { return c.AcceptTrust(ctx, c.slug) })
}

func (a *app) kill() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "kill SLUG",
		Short:   "End a session and its agent's work",
		Example: "  shed-ext-rc kill fix",
	}, atMost(0), func(ctx context.Context, c call) error {
		signal.Ignore(syscall.SIGHUP) // we may be running in that very session
		return c.Kill(ctx, c.slug)
	})
}

func (a *app) attach() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "attach SLUG",
		Short:   "Open a session's own terminal, from inside tmux too",
		Example: "  ssh -t host shed-ext-rc attach fix",
	}, atMost(0), func(ctx context.Context, c call) error {
		session, err := c.Look(ctx, c.slug)
		if err != nil {
			return err
		}
		if !isTerminal(a.stdin) && os.Getenv("TMUX") == "" {
			return rc.Errorf(rc.ErrInvalid, "attach needs a terminal; over ssh, pass -t")
		}
		_ = c.EnsureHub(ctx)  // for its notices; the terminal works without
		client, _ := c.Tmux() // Look has found it
		return client.Attach(session.Source)
	})
}
