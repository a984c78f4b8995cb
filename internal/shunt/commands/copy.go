package commands

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"strings"

	"golang.org/x/sync/errgroup"

	"shed-ext-rc/internal/shunt/channel"
)

// shellCommand is what rsync runs in place of ssh.
const shellCommand = "rsh"

//go:embed unpack.sh
var unpackScript string

// packScript adds a word that tells a whole archive from a cut one.
const packScript = `COPYFILE_DISABLE=1 tar -cf - -C "$1" "./$2" && printf done`

// place is one side of a copy. Without an alias it is on this machine.
type place struct {
	host
	path string
}

func (a *app) placeOf(arg string) (p place, err error) {
	alias, remote, isRemote := strings.Cut(arg, ":")
	if !isRemote || !strings.HasPrefix(arg, "@") {
		// rsync would take a leading hyphen for an option, and a colon for a host.
		if p.path = arg; !path.IsAbs(arg) {
			p.path = "./" + arg
		}
		return p, nil
	}
	p.host, err = a.resolve(alias)
	p.path = fromLogin(remote)
	return p, err
}

func (p place) forRsync() string {
	if p.alias == "" {
		return p.path
	}
	return "host:" + p.path
}

func (a *app) cp(ctx context.Context, args []string) error {
	if len(args) != 2 || args[0] == "" || args[1] == "" {
		return errForms
	}
	from, fromErr := a.placeOf(args[0])
	to, toErr := a.placeOf(args[1])
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	if (from.alias == "") == (to.alias == "") {
		return usage("exactly one side must be @host:PATH")
	}
	h := cmp.Or(from.host, to.host)
	a.record(h, "cp", args[0]+" -> "+args[1])

	// The rsync that comes with macOS lacks the options that we need.
	const capable = "rsync --info=help >/dev/null 2>&1"
	var status int
	err := h.with(ctx, func(c *channel.Channel) (err error) {
		status, err = c.Call(ctx, channel.Request{Script: capable})
		return err
	})
	if err != nil {
		return err
	}
	if status != 0 || exec.CommandContext(ctx, "/bin/sh", "-c", capable).Run() != nil {
		return a.copyWithTar(ctx, from, to)
	}
	self, _ := os.Executable()
	word := func(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" } // as rsync quotes
	// With -s, paths travel in rsync's protocol and meet no shell.
	rsync := exec.CommandContext(ctx, "rsync", "-azs", "--info=progress2", "-e", word(self)+" "+shellCommand+" "+word(h.alias), from.forRsync(), to.forRsync())
	rsync.Stdout, rsync.Stderr = a.stdout, a.stderr
	err = rsync.Run()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit{status: failed.ExitCode()}
	}
	return err
}

// remoteShell takes an alias, a host's name and a command. A channel spares rsync
// the login's banner, which would break it.
func (a *app) remoteShell(ctx context.Context, args []string) error {
	if len(args) < 4 || args[2] != "rsync" || args[3] != "--server" {
		return usage("%s is for rsync; use `shunt run`", shellCommand)
	}
	h, err := a.resolve("@" + args[0])
	if err != nil {
		return err
	}
	return h.with(ctx, func(c *channel.Channel) error {
		return passOn(c.Attach(channel.Request{Script: `exec "$@"`, Args: args[2:], Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr}))
	})
}

func (a *app) copyWithTar(ctx context.Context, from, to place) error {
	dir, name := path.Split(from.path)
	name = cmp.Or(name, ".")
	progress := a.progress("copying " + from.path)
	defer progress.done()
	archive, packed := io.Pipe()
	both, ctx := errgroup.WithContext(ctx)
	run := func(p place, r channel.Request) error {
		return p.with(ctx, func(c *channel.Channel) error {
			r.Stderr = a.stderr
			status, err := c.Run(ctx, r)
			if err == nil && status != 0 {
				err = fmt.Errorf("nothing more was copied: tar or mv exited with status %d", status)
			}
			return err
		})
	}
	both.Go(func() error {
		defer packed.Close()
		return run(from, channel.Request{Script: packScript, Args: []string{dir, name}, Stdout: io.MultiWriter(packed, progress)})
	})
	both.Go(func() error {
		defer archive.Close()
		return run(to, channel.Request{Script: channel.Script(unpackScript), Args: []string{to.path, name}, Stdin: archive})
	})
	return both.Wait()
}
