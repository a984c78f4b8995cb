package tmux

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// ErrPaneChanged means that nothing was done, because the pane died or was
// replaced after it was read.
var ErrPaneChanged = errors.New("the agent has exited")

// Paste delivers each piece as a bracketed paste of its own, and leaves a trace
// with the pane until the next Submit.
func (c *Client) Paste(ctx context.Context, pane *Pane, trace string, pieces []string) error {
	var load strings.Builder
	// Copy mode would strip the brackets, and every newline would then submit.
	paste := []string{"copy-mode -q -t " + pane.ID, setTrace(pane, trace)}
	var discard []string
	nonce := newNonce()
	for i, piece := range pieces {
		buffer := fmt.Sprintf("shed-%s-%d", nonce, i)
		fmt.Fprintf(&load, "set-buffer -b %s -- %s\n", buffer, quote(piece))
		paste = append(paste, "paste-buffer -p -d -b "+buffer+" -t "+pane.ID)
		discard = append(discard, "delete-buffer -b "+buffer)
	}
	return c.guarded(ctx, pane, load.String(), paste, discard)
}

// setTrace encodes, as tmux may escape what it prints.
func setTrace(pane *Pane, trace string) string {
	return fmt.Sprintf("set-option -p -t %s %s '%x'", pane.ID, traceOption, trace)
}

// Trace returns what Paste has left, if anything.
func (c *Client) Trace(ctx context.Context, pane *Pane) (string, error) {
	out, err := c.source(ctx, nil, "show-options -pqv -t "+pane.ID+" "+traceOption+"\n")
	trace, _ := hex.DecodeString(strings.TrimSpace(out)) // another's value is no trace
	return string(trace), err
}

// EraseRows erases so many rows before the cursor, with keys that are harmless
// at an empty prompt.
func (c *Client) EraseRows(ctx context.Context, pane *Pane, rows int) error {
	return c.guarded(ctx, pane, "", press(pane, slices.Repeat([]string{"C-u", "BSpace"}, rows)...), nil)
}

// Press sends a key by its tmux name, such as "Enter" or "C-c".
func (c *Client) Press(ctx context.Context, pane *Pane, key string) error {
	return c.guarded(ctx, pane, "", press(pane, key), nil)
}

// Submit presses Enter on a prompt, and records when.
func (c *Client) Submit(ctx context.Context, pane *Pane) error {
	return c.guarded(ctx, pane, "", append(press(pane, "Enter"), stamp(pane), setTrace(pane, "")), nil)
}

// Stamp records that a prompt has been submitted in some other way.
func (c *Client) Stamp(ctx context.Context, pane *Pane) error { return c.run(ctx, stamp(pane)) }

func stamp(pane *Pane) string {
	return fmt.Sprintf("set-option -p -t %s %s %d", pane.ID, sentOption, time.Now().UnixMilli())
}

func press(pane *Pane, keys ...string) []string {
	send := "send-keys -t " + pane.ID + " -- " + quoteAll(keys)
	commands := []string{"copy-mode -q -t " + pane.ID, send}
	if pane.synchronized {
		// The keys would reach a person's other panes too.
		option := " -t " + pane.ID + " synchronize-panes"
		commands = []string{commands[0], "set-option -p" + option + " off", send, "set-option -pu" + option}
	}
	return commands
}

// guarded runs setup, and then either commands or, if the pane is no longer the
// live one that was read, otherwise. The server makes the choice, so no exit
// can slip in between.
func (c *Client) guarded(ctx context.Context, pane *Pane, setup string, commands, otherwise []string) error {
	const done, refused = "done", "refused"
	guard := fmt.Sprintf("#{==:#{pid}/#{pane_id}/#{pane_pid}/#{pane_dead}/#{%s},%d/%s/%d/0/}", exitOption, pane.Server, pane.ID, pane.PID)
	branch := func(commands []string, word string) string {
		return quote(strings.Join(append(commands, "display-message -p "+word), " ; "))
	}
	out, err := c.source(ctx, nil, fmt.Sprintf("%sif-shell -F -t %s '%s' %s %s\n",
		setup, pane.ID, guard, branch(commands, done), branch(otherwise, refused)))
	switch {
	case strings.Contains(out, done):
		return nil
	case err == nil, errors.Is(err, ErrNoSession):
		return ErrPaneChanged
	default:
		return err
	}
}

// LineBuffered reports whether the pane's terminal is in canonical mode, where
// the kernel silently cuts long lines and no program is reading keys.
func (p *Pane) LineBuffered() bool {
	tty, err := os.OpenFile(p.TTY, os.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer tty.Close()
	settings, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios)
	return err == nil && settings.Lflag&unix.ICANON != 0
}
