package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/wire"
)

func (a *app) approve() *cobra.Command {
	var always bool
	cmd := a.onHub(&cobra.Command{
		Use:     "approve SLUG [ID]",
		Short:   "Allow what a session is asking to do",
		Long:    "Allow what a session is asking to do. The ID may be left out when one approval is pending.",
		Example: "  shed-ext-rc approve fix --always",
	}, atMost(1), func(ctx context.Context, c call) error {
		if always {
			return a.decide(ctx, c, wire.AllowAlways, "allowed for this session")
		}
		return a.decide(ctx, c, wire.Allow, "allowed")
	})
	cmd.Flags().BoolVar(&always, "always", false, "and the like of it, for as long as the session lasts")
	return cmd
}

func (a *app) deny() *cobra.Command {
	return a.onHub(&cobra.Command{
		Use:     "deny SLUG [ID]",
		Short:   "Refuse what a session is asking to do",
		Long:    "Refuse what a session is asking to do. The ID may be left out when one approval is pending.",
		Example: "  shed-ext-rc deny fix",
	}, atMost(1), func(ctx context.Context, c call) error { return a.decide(ctx, c, wire.Deny, "denied") })
}

// asking returns the session. An agent that holds an ask needs a moment to offer
// it to a hub that has just started. Only one that the session already shows is
// waited for, since the caller cannot have meant a later one.
func asking(ctx context.Context, c call) (session wire.Session, err error) {
	const settled, starting = time.Second, 5 * time.Second
	patience := settled
	if health, err := c.Hub.Health(ctx); err != nil || health.StartedAt > wire.Stamp(time.Now().Add(-starting)) {
		patience = starting
	}
	showsAsk := func() bool {
		s, err := c.Look(ctx, c.slug)
		return err == nil && s.Reading.Dialog.Asks()
	}
	err = within(ctx, patience, func(ctx context.Context) error {
		return follow(ctx, c.Machine, c.slug, func() (bool, error) {
			now, err := c.Hub.Session(ctx, c.slug)
			if err != nil {
				return false, err
			}
			if session = now; len(now.PendingApprovals)+len(now.PendingQuestions) > 0 {
				return true, nil
			}
			owed := now.Activity == wire.NeedsApproval || patience == starting && now.Activity == wire.Working && showsAsk()
			return !owed, nil
		})
	})
	if errors.Is(err, errTimeout) && session.Slug != "" {
		err = nil
	}
	return session, err
}

func (a *app) decide(ctx context.Context, c call, decision wire.Decision, done string) error {
	session, err := asking(ctx, c)
	if err != nil {
		return err
	}
	approval, err := chooseApproval(&session, c.args)
	if err != nil {
		return err
	}
	if err := c.Hub.Decide(ctx, c.slug, approval.ID, decision); err != nil {
		return err
	}
	approval.Status, approval.Decision, approval.Decisions = wire.Resolved, decision, nil
	if decision != wire.AllowAlways {
		approval.Always = ""
	}
	return a.print(approval, done+": "+describeApproval(approval)+describeScope("\nthat covers ", approval))
}

func describeScope(lead string, approval wire.Approval) string {
	if approval.Always == "" {
		return ""
	}
	return lead + approval.Always
}

func chooseApproval(session *wire.Session, args []string) (wire.Approval, error) {
	pending := slices.DeleteFunc(slices.Clone(session.PendingApprovals), func(a wire.Approval) bool { return a.Decisions == nil })
	switch {
	case len(args) == 1:
		if i := slices.IndexFunc(pending, func(a wire.Approval) bool { return a.ID == args[0] }); i >= 0 {
			return pending[i], nil
		}
		return wire.Approval{ID: args[0]}, nil // the hub knows what became of it
	case len(pending) == 1:
		return pending[0], nil
	case len(pending) == 0:
		return wire.Approval{}, nonePending(session, "approval")
	}
	var list strings.Builder
	for _, approval := range pending {
		fmt.Fprintf(&list, "\n  %s  %s", approval.ID, describeApproval(approval))
	}
	return wire.Approval{}, rc.Errorf(rc.ErrInvalid, "%d approvals are pending; give the ID of one:%s", len(pending), list.String())
}

func nonePending(session *wire.Session, what string) error {
	if ask := describeAsk(session); ask != "" {
		return rc.Errorf(rc.ErrRefused, "session %s has no %s that this command can settle. It is %s", session.Slug, what, ask)
	}
	return rc.Errorf(rc.ErrRefused, "session %s has no %s pending", session.Slug, what)
}

func describeApproval(approval wire.Approval) string {
	if approval.Tool == nil {
		return approval.ID
	}
	return approval.Tool.Name + ": " + approval.Tool.Detail
}

func describeInquiry(inquiry wire.Inquiry) string {
	var lines []string
	for _, question := range inquiry.Questions {
		lines = append(lines, "waiting for an answer: "+question.Text)
		for i, option := range question.Options {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("  %d. %s: %s", i+1, option.Label, option.Description), ": "))
		}
	}
	return strings.Join(lines, "\n")
}

func (a *app) answer() *cobra.Command {
	return a.onHub(&cobra.Command{
		Use:   "answer SLUG CHOICE...",
		Short: "Answer a session's question",
		Long: `Answer a session's question with an option's label or number, or in your own words.

Give one choice for each question. Where a question takes several, part them with
commas; if it is the only question, spaces will do.`,
		Example: "  shed-ext-rc answer fix Postgres",
	}, cobra.ArbitraryArgs, func(ctx context.Context, c call) error {
		session, err := asking(ctx, c)
		if err != nil {
			return err
		}
		if len(session.PendingQuestions) == 0 {
			return nonePending(&session, "question")
		}
		inquiry := session.PendingQuestions[0]
		answers, err := answersTo(inquiry, c.args)
		if err != nil {
			return err
		}
		if err := c.Hub.Answer(ctx, c.slug, inquiry.ID, answers); err != nil {
			return err
		}
		var said strings.Builder
		for i, question := range inquiry.Questions {
			fmt.Fprintf(&said, "answered: %s %s\n", question.Text, strings.Join(answers[i], ", "))
		}
		return a.print(wire.AnswersRequest{Answers: answers}, said.String())
	})
}

func answersTo(inquiry wire.Inquiry, choices []string) ([][]string, error) {
	questions := inquiry.Questions
	for i, choice := range choices {
		question := questions[min(i, len(questions)-1)]
		if _, isOption := label(question, choice); !isOption && len(question.Options) > 0 && len(choice) == 1 && unicode.IsDigit(rune(choice[0])) {
			return nil, rc.Errorf(rc.ErrInvalid, "there is no option %s; to answer with a number, add a word. The session is %s", choice, describeInquiry(inquiry))
		}
	}
	if len(questions) == 1 && questions[0].Multiple && len(choices) > 1 {
		return [][]string{labels(questions[0], choices)}, nil
	}
	if len(choices) != len(questions) {
		return nil, rc.Errorf(rc.ErrInvalid, "give one choice for each question, in quotes if it has spaces. The session is %s", describeInquiry(inquiry))
	}
	answers := make([][]string, len(questions))
	for i, question := range questions {
		parts := choices[i : i+1]
		if _, isOption := label(question, choices[i]); question.Multiple && !isOption {
			parts = strings.Split(choices[i], ",")
		}
		answers[i] = labels(question, parts)
	}
	return answers, nil
}

func labels(question wire.Question, choices []string) (answers []string) {
	for _, choice := range choices {
		answer, _ := label(question, strings.TrimSpace(choice))
		answers = append(answers, answer)
	}
	return answers
}

// label prefers a label to a number, since a label may be a number.
func label(question wire.Question, choice string) (answer string, isOption bool) {
	for _, option := range question.Options {
		if strings.EqualFold(option.Label, choice) {
			return option.Label, true
		}
	}
	if n, err := strconv.Atoi(choice); err == nil && n >= 1 && n <= len(question.Options) {
		return question.Options[n-1].Label, true
	}
	return choice, false
}

func (a *app) interrupt() *cobra.Command {
	return a.onHub(&cobra.Command{
		Use:     "interrupt SLUG",
		Short:   "Stop a session's turn, and leave it ready for the next",
		Example: "  shed-ext-rc interrupt fix",
	}, atMost(0), func(ctx context.Context, c call) error {
		before, err := c.Hub.Session(ctx, c.slug)
		if err == nil {
			err = c.Hub.Interrupt(ctx, c.slug)
		}
		if err != nil {
			return err
		}
		// opencode's approvals, and any sub-agent's, outlast the turn and block the prompt.
		for _, approval := range before.PendingApprovals {
			_ = c.Hub.Decide(ctx, c.slug, approval.ID, wire.Deny) // most have gone with it
		}
		return a.print(map[string]bool{"interrupting": true}, "")
	})
}
