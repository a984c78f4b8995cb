package commands

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

func (a *app) read(ctx context.Context, args []string) error {
	if len(args) != 2 && len(args) != 3 {
		return errForms
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	const check = `[ -d "$f" ] && fail "$f: Is a directory"; [ -r "$f" ] || exec cat "$f"`
	if len(args) == 2 {
		return a.pass(ctx, h, channel.Script(files.Prelude, check, `cat -n "$f"`), args[1])
	}
	from, to, _ := strings.Cut(args[2], ":")
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(to)
	if first = max(first, 1); !regexp.MustCompile(`^\d+:\d+$`).MatchString(args[2]) || last < first {
		return usage("a range is START:END, two line numbers in order, such as 10:20; not %q", args[2])
	}
	page := channel.Request{
		Script: channel.Script(files.Prelude, check, `tail -n "+$1" "$f" | head -n "$2"`),
		Args:   []string{args[1], strconv.Itoa(first), strconv.Itoa(last - first + 1)},
		Stdout: &numberer{w: a.stdout, next: first},
	}
	return h.with(ctx, func(c *channel.Channel) error {
		_, err := c.Output(ctx, page)
		return err
	})
}

// numberer numbers lines as cat -n does.
type numberer struct {
	w       io.Writer
	next    int
	midLine bool
}

func (n *numberer) Write(p []byte) (int, error) {
	var out []byte
	for line := range bytes.Lines(p) {
		if !n.midLine {
			out = fmt.Appendf(out, "%6d\t", n.next)
			n.next++
		}
		out, n.midLine = append(out, line...), line[len(line)-1] != '\n'
	}
	_, err := n.w.Write(out)
	return len(p), err
}
