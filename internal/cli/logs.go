package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

func (a *app) logs() *cobra.Command {
	var keepOn bool
	cmd := a.onHub(&cobra.Command{
		Use:     "logs SLUG",
		Short:   "Print a session's conversation",
		Example: "  shed-ext-rc logs fix -f",
	}, atMost(0), func(ctx context.Context, c call) error {
		session, err := c.Hub.Session(ctx, c.slug)
		if err != nil {
			return err
		}
		if !rc.HasMessages(session.Kind) {
			return rc.Errorf(rc.ErrInvalid, "a session of kind %s has no feed; see it with `%s attach %s`", session.Kind, name, c.slug)
		}
		var at cursor
		err = follow(ctx, c.Machine, c.slug, func() (bool, error) {
			err := a.printNewRows(ctx, c, &at)
			return err == nil && !keepOn, err
		})
		if isGone(err) {
			a.warn("%v", c.ended())
			return nil
		}
		return err
	})
	cmd.Flags().BoolVarP(&keepOn, "follow", "f", false, "go on printing until the session ends")
	return cmd
}

// cursor is a place in a feed.
type cursor struct {
	epoch string
	seq   uint64
}

func (a *app) printNewRows(ctx context.Context, c call, at *cursor) error {
	for {
		page, err := c.Hub.Messages(ctx, c.slug, at.seq)
		if err != nil {
			return err
		}
		if at.seq > 0 && page.Epoch != at.epoch {
			a.warn("the feed has started over")
			*at = cursor{}
			continue
		}
		if len(page.Messages) == 0 {
			return nil
		}
		if page.Truncated {
			a.warn("some earlier messages are no longer kept")
		}
		out := bufio.NewWriter(a.stdout)
		for _, row := range page.Messages {
			if *at = (cursor{page.Epoch, row.Seq}); a.json {
				_ = text.WriteJSON(out, row) // Flush reports it
			} else {
				_, _ = out.WriteString(a.formatRow(row))
			}
		}
		if err := out.Flush(); err != nil {
			return verdict{err}
		}
	}
}

func (a *app) formatRow(row wire.Message) string {
	const indent = "                   " // a time and a label
	label, labelColour, body, bodyColour := row.Type, faint, row.Text, faint
	switch {
	case row.Approval != nil && row.Approval.Status == wire.Pending:
		label, labelColour, bodyColour = "asks", yellow, plain
		body = fmt.Sprintf("%s [%s]", body, row.Approval.ID)
	case row.Approval != nil:
		label, labelColour, body = "answered", yellow, cmp.Or(string(row.Approval.Decision), "in the terminal")
	case row.Type == wire.TypeToolUse:
		label, labelColour, body, bodyColour = "tool", cyan, row.Tool.Name+": "+row.Tool.Detail, plain
	case row.Type == wire.TypeToolResult:
		label, body = "result", cmp.Or(row.Tool.Detail, "(no output)")
	case row.Role == wire.RoleUser:
		label, labelColour, bodyColour = "you", green, bold
	case row.Type == wire.TypeText:
		label, labelColour, bodyColour = "agent", bold, plain
	}
	at, _ := time.Parse(time.RFC3339, row.TS)
	body = strings.ReplaceAll(strings.TrimRight(body, "\n"), "\n", "\n"+indent)
	return fmt.Sprintf("%s %s %s\n", a.paint(faint, at.Local().Format(time.TimeOnly)), a.paint(labelColour, fmt.Sprintf("%-9s", label)), a.paint(bodyColour, body))
}
