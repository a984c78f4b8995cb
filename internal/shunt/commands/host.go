package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"shed-ext-rc/internal/shunt/audit"
	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
)

// host is an alias with its target.
type host struct {
	alias string
	channel.Target
}

func (a *app) load() error {
	if a.settings != nil {
		return nil
	}
	settings, err := config.Load(a.dir)
	if settings.Skipped > 0 {
		a.warn("%s: skipped %d line(s) that do not name ssh as their transport", settings.Path, settings.Skipped)
	}
	if err != nil {
		return exit{exitUsage, err}
	}
	a.settings = settings
	return nil
}

// resolve takes an alias, with or without its @.
func (a *app) resolve(arg string) (h host, err error) {
	if err := a.load(); err != nil {
		return h, err
	}
	h.alias = strings.TrimPrefix(arg, "@")
	if h.Target, err = a.settings.Host(h.alias); err != nil {
		return h, exit{exitUsage, err}
	}
	return h, nil
}

// record notes in the audit log something that is about to be sent.
func (a *app) record(h host, command, what string) {
	audit.Append(a.dir, a.settings, "cli", h.alias, "["+command+"] "+what)
}

// with calls use with a channel to the host.
func (h host) with(ctx context.Context, use func(*channel.Channel) error) error {
	c, err := channel.Open(ctx, h.Target)
	if err == nil {
		defer c.Close()
		err = use(c)
	}
	if errors.Is(err, channel.ErrLost) || errors.Is(err, channel.ErrUnreachable) {
		return fmt.Errorf("ssh to %s (%s): %w", h.alias, h.Destination, err)
	}
	return err
}

// pass runs a script whose output and exit status become ours.
func (a *app) pass(ctx context.Context, h host, script string, args ...string) error {
	return h.with(ctx, func(c *channel.Channel) error {
		return passOn(c.Call(ctx, channel.Request{Script: script, Args: args, Stdout: a.stdout, Stderr: a.stderr}))
	})
}

func passOn(status int, err error) error {
	if err == nil && status != 0 {
		return exit{status: status}
	}
	return err
}
