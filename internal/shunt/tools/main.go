package tools

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
)

// Main runs a command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	const exitFailed, exitUsage = 1, 2
	report := func(err error, status int) int {
		if err == nil {
			return 0
		}
		_, _ = fmt.Fprintf(stderr, "shunt: %v\n", err)
		return status
	}
	if len(args) == 2 && args[0] == channel.KeeperCommand {
		return report(channel.Keep(args[1]), exitFailed)
	}
	settings, err := readSettings(args)
	if errors.Is(err, flag.ErrHelp) {
		err = errors.New("this is the server of `shunt mcp`")
	}
	if err != nil {
		return report(fmt.Errorf("%w; see `shunt help`", err), exitUsage)
	}
	return report(serve(context.Background(), settings, stdin, stdout), exitFailed)
}

// settings are the defaults of a server's calls.
type settings struct {
	Host string
	// Cwd is where relative paths start on any other machine, if not in the login directory.
	Cwd string
	// ConnectTimeout is in seconds.
	ConnectTimeout int
	// Dir holds shunt's aliases and its audit log.
	Dir string
}

func (s settings) describe() string {
	return fmt.Sprintf(`Each tool runs on its host, which by default is %q. Give host "local" for this machine. `+
		"On other machines, relative paths start in %s.", s.Host, cmp.Or(s.Cwd, "the login directory"))
}

func readSettings(args []string) (settings, error) {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	setting := func(name, key, fallback string) *string {
		value := cmp.Or(os.Getenv(key), fallback)
		flags.Func(name, "", func(given string) error {
			if value = given; given == "" {
				return errors.New("it must not be empty")
			}
			return nil
		})
		return &value
	}
	host, cwd := setting("ssh-host", "PI_SSH_HOST", local), setting("ssh-cwd", "PI_SSH_CWD", "")
	timeout := setting("ssh-connect-timeout", "PI_SSH_CONNECT_TIMEOUT", "10")
	if err := flags.Parse(args); err != nil {
		return settings{}, err
	}
	seconds, err := strconv.ParseUint(*timeout, 10, 16)
	s := settings{Host: *host, Cwd: *cwd, ConnectTimeout: int(seconds), Dir: config.Dir()}
	switch {
	case flags.NArg() > 0:
		return s, fmt.Errorf("%q is not a flag", flags.Arg(0))
	case err != nil || seconds == 0:
		return s, fmt.Errorf("the connect timeout must be a whole number of seconds, not %q", *timeout)
	case s.Cwd != "" && !strings.HasPrefix(s.Cwd, "/"):
		return s, fmt.Errorf("the remote directory must be an absolute path, not %q", s.Cwd)
	}
	_, err = (&server{settings: s}).placeOf(s.Host)
	return s, err
}
