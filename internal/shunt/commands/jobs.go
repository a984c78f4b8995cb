package commands

import (
	"context"
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/shunt/channel"
)

//go:embed jobs.sh
var jobsScript string

func (a *app) bg(ctx context.Context, args []string) error {
	if len(args) < 2 {
		return errForms
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	switch args = args[1:]; args[0] {
	case "--list":
		return a.pass(ctx, h, channel.Script(jobsScript), "list")
	case "--status", "--stop":
		if len(args) != 2 || !regexp.MustCompile(`^\w[\w.-]*$`).MatchString(args[1]) {
			return errForms
		}
		if args[0] == "--stop" {
			a.record(h, "bg", strings.Join(args, " "))
		}
		return a.pass(ctx, h, channel.Script(jobsScript), args[0][2:], strings.TrimSuffix(args[1], ".service"))
	}
	var label string
	// Anywhere else, it is the command's own.
	if end := len(args) - 2; end > 0 && args[0] == "--name" {
		label, args = args[1], args[2:]
	} else if end > 0 && args[end] == "--name" {
		label, args = args[end+1], args[:end]
	}
	label = strings.Trim(regexp.MustCompile(`[^a-z0-9-]`).ReplaceAllString(strings.ToLower(label), "-"), "-")
	if label == "" {
		label = fmt.Sprintf("%08x", rand.Uint32())
	}
	if strings.HasPrefix(args[0], "-") {
		return errForms
	}
	command, err := commandLine(args)
	if err != nil {
		return err
	}
	a.record(h, "bg", command)
	if _, err := h.startJob(ctx, "shunt-"+label, command, ""); err != nil {
		return err
	}
	a.printf("JOB=shunt-%s\n", label)
	return nil
}

// startJob returns the path of the job's log, on a line. check is a script that
// may refuse the start.
func (h host) startJob(ctx context.Context, name, command, check string) (log []byte, err error) {
	err = h.with(ctx, func(c *channel.Channel) error {
		log, err = c.Output(ctx, channel.Request{Script: channel.Script(check, jobsScript), Args: []string{"start", name, command}})
		return err
	})
	return log, err
}

func (a *app) get(ctx context.Context, args []string) error {
	if len(args) != 2 && len(args) != 3 {
		return errForms
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	url, dir := shellescape.Quote(args[1]), "."
	if len(args) == 3 {
		dir = args[2]
	}
	a.record(h, "get", args[1]+" -> "+dir)
	enter := "cd " + shellescape.Quote(fromLogin(dir))
	log, err := h.startJob(ctx, fmt.Sprintf("shunt-wget-%06x", rand.N(1<<24)),
		enter+" && if command -v wget >/dev/null; then wget -- "+url+"; else curl -fLO -- "+url+"; fi",
		"("+enter+") || exit 1\ncommand -v wget >/dev/null || command -v curl >/dev/null || { echo 'install wget or curl on the host' >&2; exit 1; }")
	a.printf("%s", log)
	return err
}

// fromLogin makes a remote path one that cannot be an option, and needs no shell.
func fromLogin(path string) string {
	if strings.HasPrefix(path, "/") {
		return path
	}
	if path == "~" {
		path = ""
	}
	return "./" + strings.TrimPrefix(path, "~/")
}
