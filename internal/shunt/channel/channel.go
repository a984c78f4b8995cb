// Package channel runs sh scripts on another machine, at one round trip each.
//
// A channel is an ssh session in which sh reads a line and evaluates it. Each
// reply ends in a random marker. A keeper process holds open channels between
// calls and lends out their pipes, so no data passes through it and its death
// interrupts nobody. Without a keeper a caller opens its own channel.
//
// A request is sent once. If its reply is lost, the caller gets ErrLost.
package channel

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
)

// ErrLost means that the connection ended after a request was sent.
var ErrLost = errors.New("the connection was lost")

// loop is all that runs on the far side between requests.
const loop = `_nl='
'; echo ` + greeting + `; echo ` + greeting + ` >&2; while IFS= read -r _line; do eval "$_line"; done`

const greeting = "shunt-is-listening"

// pipes are our ends of a session's stdin, stdout and stderr.
type pipes [3]*os.File

func (p pipes) close() {
	for _, f := range p {
		_ = f.Close()
	}
}

// Channel serves one caller at a time.
type Channel struct {
	pipes
	// release ends the session or, if it is fit for more, may keep it.
	release func(fit bool)
	spent   bool
}

// Request is an sh script with its arguments, which are data whatever they hold.
type Request struct {
	Script string
	Args   []string
	Stdin  io.Reader
	// Stdout and Stderr are written to from two goroutines.
	Stdout, Stderr io.Writer
}

// Close must be called once.
func (c *Channel) Close() {
	c.release(!c.spent)
	c.close()
}

// Call runs a script and returns its exit status. The script must leave nothing
// running and, if it succeeds, must have read all of Stdin with head -c.
func (c *Channel) Call(ctx context.Context, r Request) (status int, err error) {
	marker := rand.Text()
	line := "(" + r.command() + ") </dev/null; " + report(marker)
	if r.Stdin != nil {
		// What a failed script left unread must not be taken for requests.
		line = "(" + r.command() + "); " + report(marker) + "; [ $_status = 0 ] || exit"
	}
	status, err = c.exchange(ctx, line, marker, r, false)
	c.spent = c.spent || r.Stdin != nil && status != 0
	return status, err
}

// runScript has MARK for printf's format of a marker, and COMMAND.
//
// Without a terminal, nothing tells a command that its caller has left. So a
// watchdog writes a marker each second, and ends the session's processes at
// SIGPIPE. Any other failure to write is a full pipe that was made non-blocking.
// cat is there to see the end of output that outlasts the command.
const runScript = `{ trap : TERM INT; ` +
	`(trap '' TERM HUP; trap 'for s in TERM KILL; do pkill -$s -s 0; kill -s $s 0; sleep 1; done' PIPE; while sleep 1 >&2; do printf MARK ''; done) </dev/null 2>/dev/null & ` +
	`(COMMAND); _status=$?; kill -s KILL $!; until printf MARK $_status 2>/dev/null; do sleep 1; done; until printf MARK 0 >&2; do sleep 1; done; ` +
	`} | { trap '' TERM INT; cat 2>/dev/null; printf MARK 0; }; exit`

// lateOutput is how long what a command left running may go on printing.
const lateOutput = time.Second

// Run is Call for a script that may do anything. It uses the channel up, and the
// script is killed if ctx ends or this process dies.
func (c *Channel) Run(ctx context.Context, r Request) (status int, err error) {
	marker := rand.Text()
	line := "trap : TERM INT; " + strings.NewReplacer("MARK", `'\377`+marker+`%s\n'`, "COMMAND", r.command()).Replace(runScript)
	defer func() { c.spent = true }()
	return c.exchange(ctx, line, marker, r, true)
}

// Attach is Run for a program whose stdout carries a protocol, which must not be
// held back, and which ends by itself when its input does.
func (c *Channel) Attach(r Request) (status int, err error) {
	c.spent = true
	marker := rand.Text()
	if _, err := fmt.Fprintf(c.pipes[0], "(%s); printf '\\377%%s%%d\\n' %s $? >&2; exit\n", r.command(), marker); err != nil {
		return 0, ErrLost
	}
	go func() { _, _ = io.Copy(c.pipes[0], r.Stdin); _ = c.pipes[0].Close() }()
	var stderr sync.WaitGroup
	stderr.Go(func() { status, err = newReply(c.pipes[2], marker).copyTo(r.Stderr) })
	if _, err := io.Copy(r.Stdout, c.pipes[1]); err != nil {
		c.close()
	}
	stderr.Wait()
	return status, err
}

func report(marker string) string {
	return fmt.Sprintf(`_status=$?; printf '\377%%s%%d\n' %s $_status; printf '\377%%s0\n' %[1]s >&2`, marker)
}

var quoting = strings.NewReplacer("'", `'\''`, "\n", `'"$_nl"'`)

// command is the request as one line of sh.
func (r Request) command() string {
	words := []string{"set --"}
	for _, arg := range r.Args {
		words = append(words, "'"+quoting.Replace(arg)+"'")
	}
	return strings.Join(words, " ") + "; eval '" + quoting.Replace(r.Script) + "'"
}

func (c *Channel) exchange(ctx context.Context, line, marker string, r Request, last bool) (status int, err error) {
	switch {
	case c.spent:
		return 0, errors.New("the channel is used up")
	case strings.Contains(line, "\x00"):
		return 0, errors.New("a command or a path cannot hold a NUL byte")
	}
	defer context.AfterFunc(ctx, c.close)()
	go func() {
		// A failure to write shows as a lost reply, and one to read as short input.
		if _, err := io.WriteString(c.pipes[0], line+"\n"); err == nil && r.Stdin != nil {
			if _, err := io.Copy(c.pipes[0], r.Stdin); err != nil {
				_ = c.pipes[0].Close()
			}
		}
		if last {
			_ = c.pipes[0].Close()
		}
	}()
	var stderr sync.WaitGroup
	var stderrErr error
	stderr.Go(func() { _, stderrErr = newReply(c.pipes[2], marker).copyTo(r.Stderr) })
	stdout := newReply(c.pipes[1], marker)
	if status, err = stdout.copyTo(r.Stdout); err != nil {
		_ = c.pipes[2].SetReadDeadline(time.Now().Add(100 * time.Millisecond)) // for ssh's last words
	} else if last {
		_ = c.pipes[1].SetReadDeadline(time.Now().Add(lateOutput))
		_, _ = stdout.copyTo(r.Stdout)
	}
	stderr.Wait()
	if c.spent = err != nil || stderrErr != nil || ctx.Err() != nil; err != nil && ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return status, err
}
