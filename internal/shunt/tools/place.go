package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"

	"shed-ext-rc/internal/shunt/audit"
	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
	"shed-ext-rc/internal/shunt/files"
)

// local is the host that is this machine.
const local = "local"

// maxAtOnce is how many file operations run on a host at a time. It leaves some
// of the ten sessions that sshd allows a connection for commands.
const maxAtOnce = 3

// place is the host of one call.
type place struct {
	name   string
	target channel.Target
	cwd    string
	slots  chan struct{}
	// record adds to the audit log.
	record func(tool, what string)
}

func (s *server) placeOf(host string) (place, error) {
	p := place{name: strings.TrimPrefix(cmp.Or(host, s.Host), "@")}
	known, err := config.Load(s.Dir)
	if p.name != local {
		// A broken file may have been meant to give this name another meaning.
		if err != nil && !errors.Is(err, config.ErrMissing) {
			return p, err
		}
		var isAlias bool
		if p.target, isAlias = known.Hosts[p.name]; !isAlias {
			if p.target.Destination = p.name; strings.HasPrefix(cmp.Or(host, s.Host), "@") || !isDestination(p.name) {
				return p, fmt.Errorf("%q is not a host; give local, [user@]name without a port, or one of shunt's aliases %v", cmp.Or(host, s.Host), known.Aliases())
			}
		}
		p.target.KnownOnly, p.target.ConnectTimeout, p.cwd = true, s.ConnectTimeout, s.Cwd
	}
	slots, _ := s.slots.LoadOrStore(p.target, make(chan struct{}, maxAtOnce))
	p.slots = slots.(chan struct{})
	p.record = func(tool, what string) { audit.Append(s.Dir, known, "mcp", p.name, "["+tool+"] "+what) }
	return p, nil
}

func isDestination(host string) bool {
	name := regexp.MustCompile(`^\w[\w.-]*$`).MatchString
	if user, rest, found := strings.Cut(host, "@"); found && name(user) {
		host = rest
	}
	_, err := netip.ParseAddr(host)
	return err == nil || name(host)
}

// with calls use with a channel, for work that does not take long.
func (p place) with(ctx context.Context, use func(*channel.Channel) error) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	c, err := channel.Open(ctx, p.target)
	if err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	defer c.Close()
	return use(c)
}

// output runs a script that starts with files.Prelude, and so with a path.
func (p place) output(ctx context.Context, script string, args ...string) (printed []byte, err error) {
	err = p.with(ctx, func(c *channel.Channel) error {
		printed, err = c.Output(ctx, channel.Request{Script: channel.Script(files.Prelude, script), Args: args})
		return err
	})
	return printed, err
}
