package cli

import (
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/hub"
	"shed-ext-rc/internal/hubclient"
	"shed-ext-rc/internal/programs"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/version"
)

func (a *app) serve() *cobra.Command {
	var detach, stop, daemon bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the hub, which tells what each session is doing",
		Long: `Run the hub on ` + hubclient.DefaultAddr + `, or on $` + hubclient.AddrKey + `.

create starts it when needed, and it exits after 15 minutes without sessions.`,
		Example: `  shed-ext-rc serve --detach
  curl -N ` + hubclient.DefaultAddr + `/v1/events`,
		Args: cobra.NoArgs,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error {
			echo := a.stderr
			switch {
			case stop:
				return m.Hub.Stop(cmd.Context())
			case detach:
				return m.EnsureHub(cmd.Context())
			case daemon:
				echo = io.Discard // stderr is the log file itself
			}
			ctx, cancel := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM)
			defer cancel()
			return hub.Serve(ctx, m, echo)
		}),
	}
	flags := cmd.Flags()
	flags.Bool("foreground", false, "stay in the foreground (the default)")
	flags.BoolVar(&detach, "detach", false, "start it in the background, and return once it answers")
	flags.BoolVar(&stop, "stop", false, "end the running hub; sessions are not touched")
	flags.BoolVar(&daemon, hubclient.DaemonFlag, false, "")
	_ = flags.MarkHidden(hubclient.DaemonFlag)
	cmd.MarkFlagsMutuallyExclusive("foreground", "detach", "stop")
	return cmd
}

func (a *app) capabilities() *cobra.Command {
	return &cobra.Command{
		Use:     "capabilities",
		Short:   "Print the kinds, features and installed agents as JSON",
		Example: "  shed-ext-rc capabilities | jq .agents",
		Args:    cobra.NoArgs,
		RunE:    a.run(func(_ *cobra.Command, m *rc.Machine) error { return text.WriteJSON(a.stdout, m.Capabilities()) }),
	}
}

func (a *app) probeAgents() *cobra.Command {
	return &cobra.Command{
		Use:    programs.ProbeCommand,
		Hidden: true,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the caller does not wait for long
			m.Programs.Probe(cmd.Context(), cmd.Flags().Args(), a.stdout)
			return nil
		}),
	}
}

func (a *app) version() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return a.printVersion() },
	}
}

func (a *app) printVersion() error {
	_, err := fmt.Fprintln(a.stdout, name, version.Version)
	return err
}
