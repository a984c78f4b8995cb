package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/bridge"
	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/gateway"
	"shed-ext-rc/internal/wire"
)

func (a *app) gateway() *cobra.Command {
	var config gateway.Config
	var hosts []string
	cmd := &cobra.Command{
		Use:   "gateway",
		Short: "Serve a web page and one API for the sessions of many hosts",
		Long: `Serve a web page and one API for the sessions of many hosts, and print the URL to open.
Each host needs this program, and an ssh login that asks no questions.`,
		Example: `  shed-ext-rc gateway
  shed-ext-rc gateway --host local --host build=me@build.example.com`,
		Args: cobra.NoArgs,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error {
			for _, arg := range hosts {
				host, err := gateway.ParseHost(arg)
				if err != nil {
					return rc.Errorf(rc.ErrInvalid, "%v", err)
				}
				config.Hosts = append(config.Hosts, host)
			}
			if err := config.Check(); err != nil {
				return rc.Errorf(rc.ErrInvalid, "%v", err)
			}
			config.StateDir = m.StateDir
			ctx, cancel := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
			defer cancel()
			return gateway.Serve(ctx, config, a.stdout, a.stderr)
		}),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&hosts, "host", []string{gateway.Local}, "a host to serve, as `NAME=SSH_DESTINATION`, or local for this machine; may be repeated")
	flags.StringVar(&config.Listen, "listen", gateway.DefaultAddr, "the `address` to listen on; any but loopback needs TLS")
	flags.StringVar(&config.RemoteBin, "remote-bin", "", "this program's `path` on the other hosts, if it is not in a usual place")
	flags.StringVar(&config.CertFile, "tls-cert", "", "a certificate's PEM `file`")
	flags.StringVar(&config.KeyFile, "tls-key", "", "its key's PEM `file`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return cmd
}

func (a *app) bridge() *cobra.Command {
	return &cobra.Command{
		Use:    wire.BridgeCommand,
		Hidden: true,
		RunE: a.run(func(_ *cobra.Command, m *rc.Machine) error {
			// It ends with its stdin, once the creates under way are done.
			signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
			return bridge.Serve(m, a.stdin, a.stdout)
		}),
	}
}
