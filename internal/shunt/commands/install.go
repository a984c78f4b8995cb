package commands

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
	"shed-ext-rc/internal/shunt/hook"
	"shed-ext-rc/internal/sshconn"
)

const hookSettings = `
Add this to ~/.claude/settings.json, in place of any entry for pretool.py:

{
  "hooks": {
    "PreToolUse": [
      {"matcher": %q,
       "hooks": [{"type": "command", "command": %q}]}
    ]
  },
  "permissions": {"allow": [%q, "Bash(exit)"]}
}

The two rules let the hook's own wrapper through. Your other rules still judge the command in it.
`

func (a *app) install(ctx context.Context, args []string) error {
	alias, key := option(&args, "--alias", ""), option(&args, "--key", "")
	if len(args) != 1 {
		return errForms
	}
	h := host{alias, channel.Target{Destination: args[0]}}
	if err := sshconn.CheckDestination(h.Destination); err != nil {
		return exit{exitUsage, err}
	}
	if h.alias == "" {
		h.alias = regexp.MustCompile(`[^\w-]`).ReplaceAllString(args[0][strings.LastIndex(args[0], "@")+1:], "-")
	}
	if !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(h.alias) || h.alias == "local" || h.alias == "status" {
		return usage("%q cannot be an alias; give --alias a word of letters, digits and hyphens, other than local and status", h.alias)
	}
	settings, err := config.Load(a.dir)
	if err != nil && !errors.Is(err, config.ErrMissing) {
		return exit{exitUsage, err}
	}
	if h.Key = settings.Key; key != "" {
		h.Key = config.KeyPath(key)
		if !strings.HasPrefix(key, "~/") {
			key = h.Key
		}
	}
	const probe = `command -v bash >/dev/null || echo "shunt: $1 has no bash, so commands will run in sh" >&2`
	if err := a.pass(ctx, h, probe, h.alias); err != nil {
		return exit{exitUsage, err}
	}
	path, err := config.Register(ctx, a.dir, h.alias, h.Destination, key)
	if err != nil {
		return exit{exitUsage, err}
	}
	self := shellescape.Quote(hook.Self())
	a.printf("registered %s -> %s in %s\n"+hookSettings, h.alias, h.Destination, path, hook.Matcher(), hook.Command(), "Bash("+self+" "+hook.ExecCommand+" *)")
	if h, err = a.resolve("@" + h.alias); err != nil {
		return err
	}
	return a.pass(ctx, h, `printf '\n%s\n' "$1 answers. In claude, have the agent run @$1."`, h.alias)
}
