package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

func (a *app) doctor() *cobra.Command {
	cmd := a.onSession(&cobra.Command{
		Use:   "doctor [SLUG]",
		Short: "Check this machine, or explain what is said of a session",
		Long: `Check tmux, the agents, their settings and the hub. The exit code is 1 if any has a fault.

With a session, also say which signal gave its state and its activity, and which
transcript is followed.`,
		Example:     "  shed-ext-rc doctor fix",
		Annotations: map[string]string{sessionOptional: "yes"},
	}, atMost(0), a.runDoctor)
	a.offerJSON(cmd)
	return cmd
}

type checkup struct {
	Findings []rc.Finding    `json:"findings"`
	Session  *wire.Diagnosis `json:"session,omitempty"`
}

func (a *app) runDoctor(ctx context.Context, c call) error {
	report := checkup{Findings: c.Checkup(ctx)}
	var fault error
	if slices.ContainsFunc(report.Findings, func(f rc.Finding) bool { return f.Level == rc.Fault }) {
		fault = errors.New("sessions will not work until the faults are fixed")
	} else if c.slug != "" {
		diagnosis, err := c.Hub.Diagnosis(ctx, c.slug)
		if err != nil {
			return err
		}
		report.Session = &diagnosis
	}
	if a.json {
		return cmp.Or(text.WriteJSON(a.stdout, report), fault)
	}
	colours := map[string]colour{rc.Fine: green, rc.Warning: yellow, rc.Fault: red}
	var cells [][]string
	for _, f := range report.Findings {
		cells = append(cells, []string{f.Subject, a.paint(colours[f.Level], f.Level), text.Clean(f.Detail)})
	}
	if d := report.Session; d != nil {
		cells = append(cells, []string{"state", string(d.State), text.Clean("from " + d.StateBy)})
		if d.Activity != "" {
			cells = append(cells, []string{"activity", string(d.Activity), text.Clean("from " + d.ActivityBy)})
		}
		cells = append(cells, []string{"follows", cmp.Or(d.Link, "-"), text.Clean(cmp.Or(d.Source, "only the screen, so far"))})
	}
	_, err := fmt.Fprintln(a.stdout, strings.Join(align(cells, 0), "\n"))
	return cmp.Or(err, fault)
}
