package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
)

var (
	//go:embed write.sh
	writeScript string
	//go:embed settle.sh
	settleScript string
)

// Write replaces a file's content, and keeps its links, mode, ACL and owner.
// It is atomic unless a rename would lose one of those.
type Write struct {
	Path string
	// Base is the hash that the file must have. Without one it need not exist, and
	// neither need its directory.
	Base string
	Data []byte
	// Progress, unless nil, is shown what is sent.
	Progress io.Writer

	// plan, if set, assembles the content from parts of Data and of the old file.
	plan []string
	size int
}

// Written is a write that has landed.
type Written struct {
	SHA string
	// Verified means that the file was read back, and had that hash.
	Verified bool
	Warnings []string
}

// ErrConflict means that the file does not have the write's Base.
var ErrConflict = errors.New("the file has changed meanwhile, so nothing was written")

// UnsettledError is a write whose reply was lost.
type UnsettledError struct {
	path, temp, base, sha string
}

func (u *UnsettledError) Error() string {
	return "the connection was lost, and it is not known whether the write landed; the file is whole either way, unless it had to be written in place"
}

// Unwrap makes it a channel.ErrLost.
func (*UnsettledError) Unwrap() error { return channel.ErrLost }

// ErrNotWritten is a lost write that is known not to have landed.
var ErrNotWritten = fmt.Errorf("%w before the write landed; the file is unchanged", channel.ErrLost)

// send sends the write, once.
func (w Write) send(ctx context.Context, c *channel.Channel) (Written, error) {
	if err := CheckSize(int64(max(len(w.Data), w.size))); err != nil {
		return Written{}, err
	}
	sum := Sum(w.Data)
	lost := &UnsettledError{path: w.Path, temp: ".shunt-" + rand.Text()[:12], base: w.Base}
	if w.plan == nil {
		w.size, lost.sha = len(w.Data), sum
	}
	var data io.Reader = bytes.NewReader(w.Data)
	if w.Progress != nil {
		data = io.TeeReader(data, w.Progress)
	}
	reply, err := c.Output(ctx, channel.Request{
		Script: channel.Script(Prelude, writeScript), Stdin: data,
		Args: append([]string{w.Path, lost.temp, w.Base, strconv.Itoa(len(w.Data)), sum, strconv.Itoa(w.size)}, w.plan...),
	})
	failure, failed := errors.AsType[*channel.ExitError](err)
	fields := strings.SplitN(strings.TrimSpace(string(reply)), " ", 3)
	switch {
	case err == nil && fields[0] == "conflict":
		return Written{}, ErrConflict
	case failed && failure.Status == exitIncomplete:
		return Written{}, err
	case failed && failure.Status < 128:
		return Written{}, fmt.Errorf("%w (the file is unchanged)", err)
	case err != nil && !failed && !errors.Is(err, channel.ErrLost) && ctx.Err() == nil:
		return Written{}, err
	case err != nil || len(fields) < 2:
		return Written{}, lost
	}
	return Written{SHA: fields[0], Verified: fields[1] == fields[0], Warnings: fields[2:]}, nil
}

// Settle makes sure that the write cannot land later, and says whether it has:
// if not, there is an error. While the host is out of reach, that error is u.
func (u *UnsettledError) Settle(ctx context.Context, target channel.Target) (Written, error) {
	// Spare channels, and their master, may not know yet that they have been cut too.
	// Unlike the write, this question can be repeated.
	const attempts = 6
	reply, err := u.ask(ctx, target)
	for attempt := 1; attempt < attempts && (errors.Is(err, channel.ErrLost) || attempt == 1 && errors.Is(err, channel.ErrUnreachable)); attempt++ {
		reply, err = u.ask(ctx, target)
	}
	failure, failed := errors.AsType[*channel.ExitError](err)
	switch now := strings.TrimSpace(string(reply)); {
	case failed && failure.Status == exitIncomplete:
		return Written{}, err
	case err != nil:
		return Written{}, u
	case now != "" && now == u.sha:
		return Written{SHA: now, Verified: true, Warnings: []string{"the connection was lost, but the write had landed"}}, nil
	case now == cmp.Or(u.base, now):
		return Written{}, ErrNotWritten
	default:
		return Written{}, fmt.Errorf("%w, and the file has changed, by this write or another; read it before trying again", channel.ErrLost)
	}
}

func (u *UnsettledError) ask(ctx context.Context, target channel.Target) ([]byte, error) {
	c, err := channel.Open(ctx, target)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	return c.Output(ctx, channel.Request{Script: channel.Script(Prelude, settleScript), Args: []string{u.path, u.temp}})
}

// Do carries the write out. After a lost reply it tries to learn what became of it.
// One that landed but cannot be verified gives both a result and an error.
func (w Write) Do(ctx context.Context, c *channel.Channel, target channel.Target) (Written, error) {
	written, err := w.send(ctx, c)
	if lost, ok := errors.AsType[*UnsettledError](err); ok {
		return lost.Settle(ctx, target)
	}
	if err == nil && !written.Verified {
		err = errors.New("it was written, but reads back differently; something else may be writing to it")
	}
	return written, err
}
