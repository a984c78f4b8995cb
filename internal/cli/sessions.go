package cli

import (
	"context"
	"errors"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/wire"
)

// onSession completes a command that acts on the session named by --slug.
func (a *app) onSession(cmd *cobra.Command, work func(ctx context.Context, m *rc.Machine, slug string) error) *cobra.Command {
	var slug string
	cmd.Flags().StringVar(&slug, "slug", "", "the session")
	cmd.Args = cobra.MatchAll(cobra.NoArgs, func(*cobra.Command, []string) error {
		if slug == "" {
			return errors.New("which session? Give --slug")
		}
		return nil
	})
	cmd.RunE = a.run(func(cmd *cobra.Command, m *rc.Machine) error { return work(cmd.Context(), m, slug) })
	complete(cmd, "slug", a.slugs)
	return cmd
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
			return wire.Encode(a.stdout, listing)
		}),
	}
}

func (a *app) probe() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "probe",
		Short:   "Print one session as JSON",
		Example: "  shed-ext-rc probe --slug abc234",
	}, func(ctx context.Context, m *rc.Machine, slug string) error {
		session, err := m.Look(ctx, slug)
		if err != nil {
			return err
		}
		if session.Info.State == wire.Dead {
			a.warn("%s", session.LastWords())
		}
		return wire.Encode(a.stdout, session.Info)
	})
}

func (a *app) prompt() *cobra.Command {
	var sessionID string
	cmd := a.onSession(&cobra.Command{
		Use:   "prompt",
		Short: "Type stdin into a session and submit it",
		Long: `Type stdin into a session's terminal and submit it.

Nothing is typed while a dialog is up or someone's unsent text is in the prompt.`,
		Example: "  echo 'now add a test' | shed-ext-rc prompt --slug abc234",
	}, func(ctx context.Context, m *rc.Machine, slug string) error {
		prompt, err := a.readPrompt()
		if err != nil {
			return err
		}
		signal.Ignore(syscall.SIGHUP) // a dropped connection must not leave half a prompt
		return m.Deliver(ctx, rc.Delivery{Slug: slug, SessionID: sessionID, Text: prompt})
	})
	cmd.Flags().StringVar(&sessionID, "session-id", "", "send only if the session still has this id")
	return cmd
}

func (a *app) acceptTrust() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "accept-trust",
		Short:   "Answer yes to a session's trust dialog, if it is up",
		Example: "  shed-ext-rc accept-trust --slug abc234",
	}, func(ctx context.Context, m *rc.Machine, slug string) error { return m.AcceptTrust(ctx, slug) })
}

func (a *app) kill() *cobra.Command {
	return a.onSession(&cobra.Command{
		Use:     "kill",
		Short:   "End a session and its agent's work",
		Example: "  shed-ext-rc kill --slug abc234",
	}, func(ctx context.Context, m *rc.Machine, slug string) error {
		signal.Ignore(syscall.SIGHUP) // we may be running in that very session
		return m.Kill(ctx, slug)
	})
}
