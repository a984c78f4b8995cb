package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/wire"
)

// turnPatience is how long an agent may sit at its prompt with no record of a
// message before it is taken to have started no turn.
const turnPatience = 15 * time.Second

func (a *app) send() *cobra.Command {
	var wait bool
	var timeout time.Duration
	cmd := a.onHub(&cobra.Command{
		Use:   "send SLUG [TEXT]",
		Short: "Send a session a message, and perhaps wait for the reply",
		Long: `Send a session a message, from the argument or stdin. It works mid-turn too.

With --wait, the reply to this message goes to stdout. The exit code is 1 if the
turn fails or is interrupted or the agent dies, and 124 if time runs out.`,
		Example: `  shed-ext-rc send fix 'now add a test' --wait
  git diff | shed-ext-rc send review --wait --timeout 10m`,
	}, atMost(1), func(ctx context.Context, c call) error {
		message, err := a.message(c.args)
		if err != nil {
			return err
		}
		return within(ctx, timeout, func(ctx context.Context) error {
			if wait {
				return a.sendAndWait(ctx, c, message)
			}
			sent, err := c.Hub.Send(ctx, c.slug, message)
			if err != nil {
				return err
			}
			return a.print(sent, "")
		})
	})
	cmd.Flags().BoolVar(&wait, "wait", false, "print the reply to this message")
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 90s or 10m")
	return cmd
}

func (a *app) message(args []string) (string, error) {
	if len(args) == 0 {
		return a.readPrompt()
	}
	return rc.CheckPrompt(withoutFinalNewline(args[0]))
}

func (a *app) sendAndWait(ctx context.Context, c call, message string) error {
	before, err := c.Look(ctx, c.slug)
	if err != nil {
		return err
	}
	sent, err := c.Hub.Send(ctx, c.slug, message)
	if err != nil {
		return err
	}
	reply := wire.Reply{Status: wire.Completed}
	if sent.Receipt != "" {
		reply, err = a.awaitReply(ctx, c, &before.Info, sent.Receipt)
	} else if reply.Text, err = c.Output(ctx, before, message); errors.Is(err, rc.ErrNotFound) || errors.Is(err, rc.ErrRefused) {
		err = c.ended()
	}
	switch {
	case err != nil:
		return err
	case reply.Status == wire.Completed:
		return a.print(reply, reply.Text)
	case reply.Status == wire.Failed:
		return cmp.Or(a.print(reply, ""), errors.New("the turn failed: "+reply.Text))
	case reply.Status == wire.Expired:
		return cmp.Or(a.print(reply, ""), fmt.Errorf("later turns have displaced the reply; see `%s logs %s`", name, c.slug))
	default:
		return cmp.Or(a.print(reply, ""), errors.New("the turn was interrupted"))
	}
}

func (a *app) awaitReply(ctx context.Context, c call, first *wire.Session, receipt string) (reply wire.Reply, err error) {
	var told string
	stirred := time.Now()
	err = follow(ctx, c.Machine, c.slug, func() (bool, error) {
		// The session is read first: a reply that came before it died still counts.
		session, gone := watched(ctx, c, first)
		var err error
		if reply, err = c.Hub.Reply(ctx, c.slug, receipt); err == nil && reply.Status != wire.Queued && reply.Status != wire.Running {
			return true, nil
		}
		if isGone(err) {
			err = c.ended()
		}
		if err = cmp.Or(gone, err); err != nil {
			return false, err
		}
		if ask := describeAsk(&session); ask != told {
			if told = ask; ask != "" {
				a.warn("%s", ask)
			}
		}
		if session.Activity == wire.Working || session.Activity == wire.NeedsApproval {
			stirred = time.Now()
		}
		if time.Since(stirred) > turnPatience {
			return false, verdict{fmt.Errorf("the message was delivered, but the agent has recorded no whole turn for it; see `%s attach %s`", name, c.slug)}
		}
		return false, nil
	})
	return reply, err
}

// describeAsk says what a session is waiting for, and how to answer it.
func describeAsk(s *wire.Session) string {
	switch {
	case s.Activity != wire.NeedsApproval:
		return ""
	case len(s.PendingQuestions) > 0:
		return fmt.Sprintf("%s\nanswer with `%s answer %s CHOICE`", describeInquiry(s.PendingQuestions[0]), name, s.Slug)
	case len(s.PendingApprovals) > 0 && s.PendingApprovals[0].Tool != nil:
		approval := s.PendingApprovals[0]
		return fmt.Sprintf("waiting for approval of %s\nanswer with `%s approve %s` or `%[2]s deny %[3]s`%s",
			describeApproval(approval), name, s.Slug, describeScope("; --always would cover ", approval))
	default:
		return fmt.Sprintf("waiting for an approval or an answer: %s\ngive it with `%s attach %s`", s.LastMessage, name, s.Slug)
	}
}

func (a *app) wait() *cobra.Command {
	activities := []string{string(wire.NeedsInput), string(wire.NeedsApproval), string(wire.Idle), string(wire.Working)}
	var until []string
	var timeout time.Duration
	cmd := a.onHub(&cobra.Command{
		Use:   "wait SLUG",
		Short: "Wait until a session needs you or is idle",
		Long: `Wait until a session needs a person or is idle, and print its activity.

The exit code is 1 if the agent dies, and 124 if time runs out.`,
		Example: "  shed-ext-rc wait fix --until needs_input --timeout 1h && make test",
	}, atMost(0), func(ctx context.Context, c call) error {
		if until != nil && len(until) == 0 {
			until = []string{""}
		}
		for _, activity := range until {
			if !slices.Contains(activities, activity) {
				return rc.Errorf(rc.ErrInvalid, "there is no activity %q; use one of %v", activity, activities)
			}
		}
		return within(ctx, timeout, func(ctx context.Context) error { return a.awaitActivity(ctx, c, until) })
	})
	cmd.Flags().StringSliceVar(&until, "until", nil, fmt.Sprintf("wait for any of these instead: %v", activities))
	cmd.Flags().DurationVar(&timeout, "timeout", 0, "give up after this long, such as 90s or 10m")
	complete(cmd, "until", func() []string { return activities })
	return cmd
}

func (a *app) awaitActivity(ctx context.Context, c call, until []string) error {
	// The hub may be yet to see a prompt that was typed a moment ago.
	if err := c.Hub.Refresh(ctx); err != nil {
		return err
	}
	first, err := c.Hub.Session(ctx, c.slug)
	if err != nil {
		return err
	}
	var session wire.Session
	err = follow(ctx, c.Machine, c.slug, func() (done bool, err error) {
		if session, err = watched(ctx, c, &first); err != nil {
			return false, err
		}
		if until != nil {
			return slices.Contains(until, string(session.Activity)), nil
		}
		return session.NeedsPerson() || session.Activity == wire.Idle, nil
	})
	if err != nil {
		return err
	}
	return a.print(session, cmp.Or(string(session.Activity), string(session.State)))
}
