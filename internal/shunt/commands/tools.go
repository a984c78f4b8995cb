package commands

import (
	"cmp"
	"context"
	"os"
	"strconv"

	"shed-ext-rc/internal/shunt/tools"
	"shed-ext-rc/pi"
)

func (a *app) mcp(ctx context.Context, args []string) error {
	const unset = "\x00"
	values := map[string]string{}
	for name, key := range map[string]string{"--ssh-host": "PI_SSH_HOST", "--ssh-cwd": "PI_SSH_CWD", "--ssh-connect-timeout": "PI_SSH_CONNECT_TIMEOUT"} {
		switch values[name] = option(&args, name, unset); values[name] {
		case "":
			return usage("%s must not be empty", name)
		case unset:
			values[name] = os.Getenv(key)
		}
	}
	if len(args) > 0 {
		return errForms
	}
	seconds, err := strconv.ParseUint(cmp.Or(values["--ssh-connect-timeout"], "10"), 10, 16)
	if err != nil || seconds == 0 {
		return usage("the connect timeout must be a whole number of seconds, not %q", values["--ssh-connect-timeout"])
	}
	settings := tools.Settings{Host: cmp.Or(values["--ssh-host"], tools.Local), Cwd: values["--ssh-cwd"], ConnectTimeout: int(seconds), Dir: a.dir}
	if err := settings.Check(); err != nil {
		return exit{exitUsage, err}
	}
	return tools.Serve(ctx, settings, a.stdin, a.stdout)
}

func (a *app) piExtension(context.Context, []string) error {
	a.printf("%s", pi.Extension)
	return nil
}
