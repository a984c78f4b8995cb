package tmux

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
)

// Entry is what a listing says of a session's agent pane. It is kept small
// because an idle hub still lists every session now and then.
type Entry struct {
	Session string
	// Server is the server's process id. Pane ids start over with each server.
	Server int
	ID     string
	TTY    string
	// Closed means that the pane's process has ended and tmux kept the pane, or
	// that the pane is gone and only a person's own panes hold the session open.
	Closed bool
	// Activity is the Unix second of the window's latest output.
	Activity int64

	orphaned bool   // ID is a stand-in: the agent's pane is gone
	kind     string // unverified: only for deciding how much to read
}

// Pane is a snapshot of a session's agent pane.
type Pane struct {
	Entry
	PID   int
	Title string
	// Command is the name of the foreground process.
	Command string
	// Exit is the status of an agent that failed, and otherwise empty.
	Exit string
	// Env holds those of Client.Keys that the session itself sets.
	Env map[string]string
	// Screen is the visible frame.
	Screen string
	Cursor struct{ X, Y int }
	// CursorShown is false while the program hides it.
	CursorShown bool
	// History is the scrollback and the frame, with wrapped lines joined.
	History string
	// SentAt is when Submit was last called, and Note what SetNote was last given.
	SentAt time.Time
	Note   string
	// At is when the read began.
	At time.Time

	synchronized bool
}

// query describes one read: what to list, and then which panes to capture.
type query struct {
	list   []string
	choose func(listed []Entry) []Entry
	// styled keeps escape sequences in Pane.Screen.
	styled bool
}

// All reads every session, in order of name.
func (c *Client) All(ctx context.Context) ([]Pane, error) {
	return c.Survey(ctx, func(listed []Entry) []Entry { return listed })
}

// Survey lists every session and reads those that choose picks, in one process.
// Without a server, choose is given an empty list.
func (c *Client) Survey(ctx context.Context, choose func(listed []Entry) []Entry) ([]Pane, error) {
	panes, err := c.read(ctx, query{list: []string{"list-panes", "-a", "-f", onlyOurs}, choose: choose})
	if errors.Is(err, ErrNoSession) {
		choose(nil)
		return nil, nil
	}
	return panes, err
}

// Find reads the named session, with styles.
func (c *Client) Find(ctx context.Context, session string) (Pane, error) {
	// tmux allows no ":" or "." in a name, and would read them as part of a target.
	if strings.ContainsAny(session, ":.") {
		return Pane{}, ErrNoSession
	}
	return one(c.read(ctx, query{
		list:   []string{"list-panes", "-s", "-t", exactly(session)},
		choose: func(listed []Entry) []Entry { return listed },
		styled: true,
	}))
}

// Reread reads panes that an earlier listing found. Those that have since gone
// are left out.
func (c *Client) Reread(ctx context.Context, entries []Entry) ([]Pane, error) {
	panes, err := c.read(ctx, query{choose: func([]Entry) []Entry { return entries }})
	if errors.Is(err, ErrNoSession) {
		return nil, nil
	}
	return panes, err
}

func one(panes []Pane, err error) (Pane, error) {
	if err != nil {
		return Pane{}, err
	}
	if len(panes) == 0 {
		return Pane{}, ErrNoSession
	}
	return panes[0], nil
}

func (c *Client) read(ctx context.Context, q query) ([]Pane, error) {
	panes, err := c.readOnce(ctx, q)
	if errors.Is(err, errServerExiting) {
		return c.readOnce(ctx, q)
	}
	return panes, err
}

// readOnce holds a two-step conversation with one tmux process: its arguments
// print the listing, and the script that we then write prints the panes.
func (c *Client) readOnce(ctx context.Context, q query) ([]Pane, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	began := time.Now()
	f := &format{nonce: newNonce(), keys: c.Keys, styled: q.styled, wantsHistory: c.WantsHistory}

	var stderr bytes.Buffer
	cmd := c.command(ctx, f.headArgs(q.list)...)
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, c.explain(ctx, err, "")
	}
	defer context.AfterFunc(ctx, func() { _, _ = pipe.Close(), stdin.Close() })()

	stdout := bufio.NewReaderSize(pipe, 32<<10)
	listed, headErr := f.readHead(stdout)
	var chosen []Entry
	if headErr == nil {
		chosen = q.choose(agentPanes(listed))
		_, _ = io.WriteString(stdin, f.script(chosen)) // a failure shows in the output
	}
	_ = stdin.Close()
	var body strings.Builder
	_, _ = stdout.WriteTo(&body)
	// A pane that vanished midway fails its own line and the exit status, but
	// not the call: only the closing marker tells whether the rest is whole.
	exitErr := cmd.Wait()
	panes, whole := f.parseBody(body.String(), chosen, began)
	if headErr != nil || !whole {
		return nil, c.explain(ctx, cmp.Or(exitErr, headErr, io.ErrUnexpectedEOF), stderr.String())
	}
	return panes, nil
}

// listedPane is any pane of a session, with the id that create recorded.
type listedPane struct {
	Entry
	recorded string
}

// agentPanes keeps one pane per session: the recorded one, since people split
// windows, or for a session that another tool made, the oldest.
func agentPanes(listed []listedPane) []Entry {
	rank := func(p listedPane) int {
		if p.ID == p.recorded {
			return 0
		}
		return len(p.ID)
	}
	slices.SortFunc(listed, func(a, b listedPane) int {
		return cmp.Or(cmp.Compare(a.Session, b.Session), cmp.Compare(rank(a), rank(b)), cmp.Compare(a.ID, b.ID))
	})
	listed = slices.CompactFunc(listed, func(a, b listedPane) bool { return a.Session == b.Session })
	entries := make([]Entry, len(listed))
	for i, p := range listed {
		p.orphaned = p.recorded != "" && p.ID != p.recorded
		p.Closed = p.Closed || p.orphaned
		entries[i] = p.Entry
	}
	return entries
}

// Slugs lists the names of the sessions, less Prefix.
func (c *Client) Slugs(ctx context.Context) (slugs []string, err error) {
	_, err = c.Survey(ctx, func(listed []Entry) []Entry {
		for _, entry := range listed {
			slugs = append(slugs, strings.TrimPrefix(entry.Session, Prefix))
		}
		return nil
	})
	return slugs, err
}

// Scrollback returns all that a pane still holds, with wrapped lines joined.
func (c *Client) Scrollback(ctx context.Context, pane *Pane) (string, error) {
	return c.source(ctx, nil, "capture-pane -p -J -S - -t "+pane.ID+"\n")
}
