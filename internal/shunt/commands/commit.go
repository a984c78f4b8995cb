package commands

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

func (a *app) commit(ctx context.Context, args []string) error {
	if len(args) == 2 && args[0] == "--abandon" {
		return a.abandon(ctx, args[1])
	}
	if len(args) > 1 {
		return errForms
	}
	m, err := a.readManifest()
	if err != nil {
		return err
	}
	locals := slices.Sorted(maps.Keys(m))
	if len(args) == 1 {
		if locals = []string{realPath(args[0])}; m[locals[0]] == (origin{}) {
			return exit{exitUsage, notTracked(locals[0])}
		}
	}
	if len(locals) == 0 {
		a.printf("(no checkouts)\n")
		return nil
	}
	if err := a.load(); err != nil {
		return err
	}
	status := 0
	for _, local := range locals {
		if verdict, err := a.push(ctx, local, m[local]); err != nil {
			a.printf("%s %s - %v\n", verdict, local, err)
			status = exitFailed
		}
	}
	return exit{status: status}
}

// push returns, with an error, the word that starts its line.
func (a *app) push(ctx context.Context, local string, from origin) (verdict string, err error) {
	h, err := a.resolve("@" + from.Host)
	if err != nil {
		return "SKIP", err
	}
	if info, err := os.Stat(local); err == nil {
		if err := files.CheckSize(info.Size()); err != nil {
			return "ERROR", err
		}
	}
	data, err := os.ReadFile(local)
	if err != nil {
		return "SKIP", err
	}
	if from.BaseSHA == "" {
		return "SKIP", errors.New("the manifest has no base_sha for it; copy your edits aside, and check it out again")
	}
	a.record(h, "commit", from.Remote)
	var written files.Written
	err = h.with(ctx, func(c *channel.Channel) (err error) {
		written, err = a.write(ctx, h, c, files.Write{Path: from.Remote, Base: from.BaseSHA, Data: data})
		if errors.Is(err, files.ErrConflict) {
			// An earlier commit may have landed without our hearing of it.
			if now, _ := files.Fetch(ctx, c, from.Remote, nil); now != nil && now.SHA == files.Sum(data) {
				written.SHA, err = now.SHA, nil
			}
		}
		return err
	})
	if errors.Is(err, files.ErrConflict) {
		return "CONFLICT", fmt.Errorf("%w. Your edits are still here: copy them aside, run `shunt checkout @%s %s --force`, and apply them again", err, h.alias, from.Remote)
	}
	if err == nil {
		err = a.changeManifest(ctx, func(m manifest) error {
			m[local] = origin{Host: from.Host, Remote: from.Remote, BaseSHA: written.SHA}
			return nil
		})
	}
	if err != nil {
		return "ERROR", err
	}
	a.printf("ok  %s  (%.12s -> %.12s)\n", local, from.BaseSHA, written.SHA)
	for _, warning := range written.Warnings {
		a.printf("    warning: %s\n", warning)
	}
	return "", nil
}
