package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const maxNameWidth = 24

func (a *app) status() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:     "status",
		Short:   "Show what each session is doing, those that need you first",
		Example: "  ssh -t host shed-ext-rc status --watch",
		Args:    cobra.NoArgs,
		RunE: a.run(func(cmd *cobra.Command, m *rc.Machine) error {
			ctx := cmd.Context()
			if err := m.EnsureHub(ctx); err != nil {
				return err
			}
			var last string
			return follow(ctx, m, "", func() (bool, error) {
				sessions, err := m.Hub.Sessions(ctx)
				if err != nil {
					return false, err
				}
				slices.SortStableFunc(sessions, func(a, b wire.Session) int { return cmp.Compare(urgency(&a), urgency(&b)) })
				if err := a.showStatus(sessions, watch, &last); err != nil {
					return false, verdict{err}
				}
				return !watch, nil
			})
		}),
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "keep it up to date")
	a.offerJSON(cmd)
	return cmd
}

func urgency(s *wire.Session) int {
	switch {
	case s.Activity == wire.NeedsApproval:
		return 0
	case s.State.Blocking():
		return 1
	case s.Activity == wire.NeedsInput:
		return 2
	case s.Activity == wire.Working:
		return 3
	default:
		return 4
	}
}

// showStatus redraws a terminal that is being watched. Anywhere else it prints
// the sessions if they differ from the last that it printed.
func (a *app) showStatus(sessions []wire.Session, watch bool, last *string) error {
	width, height := a.size()
	if watch && !a.json && height > 1 {
		rows := a.table(sessions, width)
		if hidden := len(rows) - (height - 1); hidden > 0 {
			rows = append(rows[:height-2], fmt.Sprintf("and %d more", hidden+1))
		}
		_, err := io.WriteString(a.stdout, "\x1b[H"+strings.Join(rows, "\x1b[K\n")+"\x1b[K\n\x1b[J")
		return err
	}
	var encoded strings.Builder
	if err := text.WriteJSON(&encoded, wire.Sessions{Sessions: sessions}); err != nil || encoded.String() == *last {
		return err
	}
	*last = encoded.String()
	output := *last
	if !a.json {
		output = strings.Join(a.table(sessions, width), "\n") + "\n"
	}
	_, err := io.WriteString(a.stdout, output)
	return err
}

// table lays the sessions out, cut to the width unless that is zero.
func (a *app) table(sessions []wire.Session, width int) []string {
	if len(sessions) == 0 {
		return []string{"No sessions. Start one with `" + name + " create`."}
	}
	colours := []colour{yellow, red, green, plain, faint} // by urgency
	cells := [][]string{{"SLUG", "NAME", "KIND", "STATE", "ACTIVITY", "FOR", "LAST MESSAGE"}}
	for _, s := range sessions {
		c := colours[urgency(&s)]
		cells = append(cells, []string{
			text.Preview(s.Slug), ansi.Truncate(cmp.Or(text.Preview(s.DisplayName), "-"), maxNameWidth, "…"), text.Preview(s.Kind),
			a.paint(c, string(s.State)), a.paint(c, cmp.Or(string(s.Activity), "-")), age(s.ActivityAt, time.Now()), text.Preview(s.LastMessage),
		})
	}
	return align(cells, width)
}

// align pads cells by the room that they take on a terminal.
func align(cells [][]string, width int) []string {
	widths := make([]int, len(cells[0]))
	for _, row := range cells {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	lines := make([]string, len(cells))
	for n, row := range cells {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]+2-ansi.StringWidth(cell)))
		}
		if lines[n] = strings.TrimRight(line.String(), " "); width > 1 {
			lines[n] = ansi.Truncate(lines[n], width-1, "…")
		}
	}
	return lines
}

func age(stamp string, now time.Time) string {
	since, err := time.Parse(time.RFC3339, stamp)
	switch d := max(0, now.Sub(since)); {
	case err != nil:
		return "-"
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	default:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	}
}
