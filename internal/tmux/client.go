// Package tmux is the only code that runs tmux.
//
// It stays invisible to the rest of tmux: it never attaches, never uses
// control mode and sets nothing global. Every call is one short-lived client,
// and anything that came from a user travels in a script on that client's
// stdin, where tmux neither limits its size nor reads meaning into it.
package tmux

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

// Prefix starts the name of every session that this package looks at.
const Prefix = "rc-"

// callTimeout turns a stopped server, which would hang its clients, into an error.
const callTimeout = 4 * time.Second

var (
	// ErrNoSession means that the session, or the whole server, does not exist.
	ErrNoSession = errors.New("no such session")
	// ErrDuplicate means that the session name is taken.
	ErrDuplicate = errors.New("the session name is taken")
	// ErrUnresponsive means that a server exists but does not answer.
	ErrUnresponsive = errors.New("the tmux server does not answer; if it is stopped, resume it with kill -CONT")

	errServerExiting = errors.New("the tmux server exited during the call; try again")
)

// Client talks to the user's default tmux server.
type Client struct {
	// Path is the tmux executable.
	Path string
	// Environ is the environment of every tmux process.
	Environ []string
	// Keys names the session variables that are read into Pane.Env.
	Keys []string
	// WantsHistory says whether panes of a kind are read with their scrollback.
	WantsHistory func(kind string) bool
}

func (c *Client) command(ctx context.Context, args ...string) *exec.Cmd {
	// Without -u and a locale, tmux prints non-ASCII as "_".
	cmd := exec.CommandContext(ctx, c.Path, append([]string{"-u"}, args...)...)
	cmd.Env = c.Environ
	// A stopped server holds the client's pipes open after the client is killed.
	cmd.WaitDelay = 100 * time.Millisecond
	return cmd
}

// run executes one line of commands, all or up to the first failure.
func (c *Client) run(ctx context.Context, commands ...string) error {
	_, err := c.source(ctx, nil, strings.Join(commands, " ; ")+"\n")
	return err
}

// source executes a script and returns what it printed. prepare may adjust the
// process before it starts.
func (c *Client) source(ctx context.Context, prepare func(*exec.Cmd), script string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := c.command(ctx, "source-file", "-")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(script), &stdout, &stderr
	if prepare != nil {
		prepare(cmd)
	}
	if err := cmd.Run(); err != nil {
		return stdout.String(), c.explain(ctx, err, stderr.String())
	}
	return stdout.String(), nil
}

// explain turns a failed call into an error that a caller can act on.
func (c *Client) explain(ctx context.Context, err error, stderr string) error {
	said := func(phrase string) bool { return strings.Contains(stderr, phrase) }
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return ErrUnresponsive
	case ctx.Err() != nil:
		return ctx.Err()
	case said("duplicate session"):
		return ErrDuplicate
	case said("no server running"), said("no current target"), said("can't find "), said("no such session"),
		said("error connecting") && said("No such file"):
		return ErrNoSession
	case said("server exited"), said("lost server"):
		return errServerExiting
	}
	if tooOld := c.CheckVersion(ctx); tooOld != nil {
		return tooOld
	}
	if stderr == "" {
		return fmt.Errorf("tmux: %w", err)
	}
	return fmt.Errorf("tmux: %s", strings.TrimSpace(stderr))
}

// Version returns what tmux -V prints, such as "tmux 3.3a".
func (c *Client) Version(ctx context.Context) (string, error) {
	out, err := c.command(ctx, "-V").Output()
	return strings.TrimSpace(string(out)), err
}

// CheckVersion fails for a tmux that is too old. Calls run it only after they
// have failed, so that no good one pays for it.
func (c *Client) CheckVersion(ctx context.Context) error {
	version, _ := c.Version(ctx)
	var major, minor int
	if n, _ := fmt.Sscanf(version, "tmux %d.%d", &major, &minor); n == 2 && (major < 3 || major == 3 && minor < 2) {
		return fmt.Errorf("%s is too old: install tmux 3.2 or later", version)
	}
	return nil
}

// quote makes s one literal word of a tmux script.
func quote(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 2)
	b.WriteByte('"')
	for _, c := range []byte(s) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', strings.IndexByte("/_.=: -,", c) >= 0:
			b.WriteByte(c)
		default:
			b.Write([]byte{'\\', '0' + c>>6, '0' + c>>3&7, '0' + c&7})
		}
	}
	b.WriteByte('"')
	return b.String()
}

func quoteAll(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

// exactly targets the session of that name; a bare name also matches by prefix.
func exactly(session string) string { return "=" + session + ":" }

// newNonce returns a delimiter that no pane or stored value can have forged.
func newNonce() string { return rand.Text()[:10] }
