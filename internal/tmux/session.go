package tmux

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Spec describes a session to create.
type Spec struct {
	Name string
	Dir  string
	// Env becomes the session's environment.
	Env map[string]string
	// Unset names variables that the command must not inherit from the server.
	Unset []string
	Argv  []string
	// KeepFailure holds the last screen of a command that exits non-zero, with
	// its status in Pane.Exit, until the session is killed.
	KeepFailure bool
}

// keepFailure keeps the pane alive rather than using remain-on-exit, whose dead
// panes lose output under load and, pasted into, crash tmux before 3.4. The
// printf is a write that wakes the hub.
const keepFailure = `tmux=$1; shift; trap : INT; "$@" && exit
"$tmux" set-option -p -t "$TMUX_PANE" ` + exitOption + ` $?
printf '\033[m'; stty raw -echo; exec cat >/dev/null`

// createAttempts covers a server that is exiting because its last session just ended.
const createAttempts = 5

// Create starts a detached session, and a server if there is none.
func (c *Client) Create(ctx context.Context, spec Spec) error {
	prepare := func(cmd *exec.Cmd) {
		cmd.Args = slices.Insert(cmd.Args, len(cmd.Args)-2, "start-server", ";")
		// The directory comes from the client because -c would expand formats in
		// it, and PATH because tmux prefers the client's to the session's.
		cmd.Dir = spec.Dir
		cmd.Env = append(slices.DeleteFunc(slices.Clone(cmd.Env), particular), "PWD="+spec.Dir)
		if path := spec.Env["PATH"]; path != "" {
			cmd.Env = append(cmd.Env, "PATH="+path)
		}
	}
	nonce := newNonce()
	script := c.createScript(spec, nonce)
	for attempt := 1; ; attempt++ {
		out, err := c.source(ctx, prepare, script)
		switch {
		case strings.Contains(out, nonce+"1"):
			return c.checkSurvived(ctx, spec.Name)
		case strings.Contains(out, nonce):
			return nil // even if the user's tmux.conf made the client fail
		case err == nil:
			return errors.New("tmux did not create the session")
		case attempt == createAttempts || !errors.Is(err, errServerExiting):
			return err
		}
	}
}

// particular reports a setting that is this caller's own. A server that we start
// would hand it to every later session.
func particular(setting string) bool {
	general := []string{"HOME=", "USER=", "LOGNAME=", "SHELL=", "PATH=", "LANG=", "LC_", "TZ=", "TERM", "TMPDIR=", "TMUX_", "XDG_", "LD_LIBRARY_PATH="}
	return !slices.ContainsFunc(general, func(prefix string) bool { return strings.HasPrefix(setting, prefix) })
}

// createScript is one line, so that nothing can happen between its commands.
func (c *Client) createScript(spec Spec, nonce string) string {
	argv := []string{"/usr/bin/env"}
	for _, key := range spec.Unset {
		argv = append(argv, "-u", key)
	}
	if spec.KeepFailure {
		argv = append(argv, "/bin/sh", "-c", keepFailure, "sh", c.Path)
	}
	words := []string{"new-session -d -s", quote(spec.Name)}
	for key, value := range spec.Env {
		words = append(words, "-e", quote(key+"="+value))
	}
	words = append(words, "--", quoteAll(append(argv, spec.Argv...)))
	target := "-t " + quote(exactly(spec.Name))
	return strings.Join([]string{
		strings.Join(words, " "),
		"set-option " + target + " destroy-unattached off",
		"set-option -F " + target + " " + paneOption + " '#{pane_id}'",
		"display-message -p '" + nonce + "#{exit-unattached}'",
	}, " ; ") + "\n"
}

func (c *Client) checkSurvived(ctx context.Context, session string) error {
	_, err := c.Find(ctx, session)
	if errors.Is(err, ErrNoSession) {
		return errors.New("the tmux server ended with the new session: remove `exit-unattached on` from your tmux.conf")
	}
	return err
}

// Kill ends the session that the pane was read from.
func (c *Client) Kill(ctx context.Context, pane *Pane) error {
	err := c.run(ctx, "kill-session -t "+pane.ID)
	if errors.Is(err, ErrNoSession) || errors.Is(err, errServerExiting) {
		return nil
	}
	return err
}

// SetEnv stores a variable in the pane's session, or with no value removes it.
func (c *Client) SetEnv(ctx context.Context, pane *Pane, key, value string) error {
	command := "set-environment -t " + pane.ID + " " + key + " " + quote(value)
	if value == "" {
		command = "set-environment -u -t " + pane.ID + " " + key
	}
	return c.guarded(ctx, pane, "", []string{command}, nil)
}

// SetNote stores one line with a pane, dead or alive.
func (c *Client) SetNote(ctx context.Context, pane *Pane, note string) error {
	return c.run(ctx, "set-option -p -t "+pane.ID+" "+noteOption+" "+quote(note))
}

// Attach hands this process over to a tmux client that shows the pane's session.
// It returns only if that fails.
func (c *Client) Attach(pane *Pane) error {
	verb, environ := "attach-session", c.Environ
	// Within a pane of the same server, the client that is already there moves.
	if inside := strings.Split(os.Getenv("TMUX"), ","); len(inside) == 3 && inside[1] == strconv.Itoa(pane.Server) {
		verb, environ = "switch-client", os.Environ()
	}
	return syscall.Exec(c.Path, []string{"tmux", "-u", verb, "-t", pane.ID}, environ)
}
