package gateway

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/wire"
)

// Local is the name of this machine.
const Local = "local"

// usualPlaces are where the program may be, beyond the bare PATH that ssh gives.
const usualPlaces = `"$HOME/.local/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin"`

// Host is a machine to serve. This one has no Destination.
type Host struct{ Name, Destination string }

// ParseHost reads NAME=DESTINATION, a destination that is its own name, or Local.
func ParseHost(arg string) (Host, error) {
	if arg == Local {
		return Host{Name: Local}, nil
	}
	name, destination, named := strings.Cut(arg, "=")
	if !named {
		name, destination = arg[strings.LastIndex(arg, "@")+1:], arg
	}
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`).MatchString(name) {
		return Host{}, fmt.Errorf("--host %q: give NAME=SSH_DESTINATION, with up to 63 letters, digits, dots, hyphens and underscores in the name", arg)
	}
	return Host{name, destination}, sshconn.CheckDestination(destination)
}

// bridge returns the command that runs the host's bridge.
func (h Host) bridge(ctx context.Context, remoteBin string) *exec.Cmd {
	var cmd *exec.Cmd
	if h.Destination == "" {
		self, _ := os.Executable() // without it, the start fails
		cmd = proc.Group(ctx, syscall.SIGTERM, self, wire.BridgeCommand)
		cmd.Dir, _ = os.UserHomeDir()
	} else {
		program := shellescape.Quote(cmp.Or(remoteBin, "shed-ext-rc"))
		if below, found := strings.CutPrefix(remoteBin, "~/"); found {
			program = `"$HOME"/` + shellescape.Quote(below)
		}
		script := "PATH=$PATH:" + usualPlaces + "; exec " + program + " " + wire.BridgeCommand
		cmd = proc.Group(ctx, syscall.SIGTERM, "ssh", sshconn.Args(h.Destination, script)...) // which takes a ProxyCommand along
	}
	return cmd
}
