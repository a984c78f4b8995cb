package lanes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// Asks returns the open asks.
func (j *Journal) Asks() []Ask { return j.report.Verdict.Asks }

// questionsIn reads a list of questions, which all agents write much alike.
func questionsIn(list gjson.Result) (questions []wire.Question) {
	for _, q := range list.Array() {
		question := wire.Question{Header: text.Preview(q.Get("header").Str), Text: text.Field(q.Get("question").Str), Multiple: q.Get("multiSelect").Bool()}
		for _, o := range q.Get("options").Array() {
			question.Options = append(question.Options, wire.Option{Label: text.Field(o.Get("label").Str), Description: text.Field(o.Get("description").Str)})
		}
		questions = append(questions, question)
	}
	return questions
}

// Ask opens an ask, unless it is open already.
func (j *Journal) Ask(ask Ask) {
	if j.askIndex(ask.ID) >= 0 {
		return
	}
	ask.ID, ask.Summary, ask.Always = strings.Clone(ask.ID), text.Field(ask.Summary), text.Reveal(ask.Always)
	if ask.Tool == nil {
		j.Status(ask.Summary)
	} else {
		// What is about to be run must not be able to hide a part of itself.
		ask.Tool = &wire.Tool{Name: text.Preview(ask.Tool.Name), Detail: text.Reveal(ask.Tool.Detail)}
		j.add(wire.Message{
			Role: wire.RoleTool, Type: wire.TypeApproval, Text: ask.Summary,
			Tool:     &wire.Tool{Name: ask.Tool.Name, Detail: text.Field(ask.Tool.Detail)},
			Approval: &wire.Approval{ID: ask.ID, Status: wire.Pending, Decisions: wire.Decisions()},
		})
	}
	j.report.Verdict.Asks = append(slices.Clone(j.Asks()), ask)
}

// Settle closes an ask, if it is open. The decision may be unknown.
func (j *Journal) Settle(id string, decision wire.Decision) {
	i := j.askIndex(id)
	if i < 0 {
		return
	}
	if ask := j.Asks()[i]; ask.Tool != nil {
		j.add(wire.Message{
			Role: wire.RoleTool, Type: wire.TypeApproval, Text: ask.Summary,
			Approval: &wire.Approval{ID: ask.ID, Status: wire.Resolved, Decision: decision},
		})
	}
	j.report.Verdict.Asks = slices.Delete(slices.Clone(j.Asks()), i, i+1)
}

// SettleAll closes every ask.
func (j *Journal) SettleAll() {
	for _, ask := range j.Asks() {
		j.Settle(ask.ID, "")
	}
}

func (j *Journal) askIndex(id string) int {
	return slices.IndexFunc(j.Asks(), func(ask Ask) bool { return ask.ID == id })
}

// Awaiting returns an ask whose summary says what it waits for.
func Awaiting(id string, tool *wire.Tool, what string) Ask {
	if tool == nil {
		return Ask{ID: id, Summary: "awaiting answer: " + what, IsQuestion: true}
	}
	return Ask{ID: id, Summary: "awaiting approval: " + tool.Name + " — " + what, Tool: tool}
}

// RunIn is a command as a person must see it: with its directory, unless that is
// the session's or unknown.
func (p *Pane) RunIn(dir, command string) string {
	if dir == "" || dir == "." || dir == p.Workdir || dir == p.RealWorkdir() {
		return command
	}
	return fmt.Sprintf("# in %q\n%s", dir, command)
}

// Inquiry returns an ask that an Answerer can settle.
func Inquiry(id string, list gjson.Result) Ask {
	ask := Awaiting(id, nil, list.Get("0.question").Str)
	ask.Questions = questionsIn(list)
	return ask
}
