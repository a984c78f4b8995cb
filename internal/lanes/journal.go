package lanes

import (
	"cmp"
	"slices"
	"time"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const (
	// MaxRows is how many rows a feed holds.
	MaxRows = 500
	// MaxTurns is how many turns' replies are kept, and how many prompts of each.
	MaxTurns = 32
	// maxUnknown bounds the notes about record types that a fold does not know.
	maxUnknown = 20
)

// Journal gathers what a fold makes of an agent's records until Take is called.
// All text is cleaned and capped on its way in. The zero value is ready to use.
type Journal struct {
	report  Report
	unknown []string
	// reply is the agent's last message in the turn that is running.
	reply string
}

// Take returns the news and starts afresh, keeping the verdict.
func (j *Journal) Take() Report {
	report := j.report
	j.report = Report{Verdict: report.Verdict}
	return report
}

// Restart forgets everything, because the records are about to be read anew.
// Asks stay open, as no record holds them.
func (j *Journal) Restart() { *j = Journal{report: Report{Restart: true, Verdict: j.unrecorded()}} }

func (j *Journal) unrecorded() Verdict {
	return Verdict{Asks: j.report.Verdict.Asks, Link: j.report.Verdict.Link, Source: j.report.Verdict.Source}
}

// Switch marks a move to another conversation. The rows so far stay.
func (j *Journal) Switch(now time.Time) {
	if len(j.report.Verdict.Prompts) > 0 {
		j.endTurn(wire.Interrupted, "")
	}
	j.report.Verdict = j.unrecorded()
	j.At(now)
	j.Status("switched to another conversation")
}

// At dates the rows and the verdict that follow.
func (j *Journal) At(t time.Time) { j.report.Verdict.At = t }

// AtLeast is At for a second source, whose news may be the older.
func (j *Journal) AtLeast(t time.Time) {
	if t.After(j.report.Verdict.At) {
		j.At(t)
	}
}

// Latest is the time as last set.
func (j *Journal) Latest() time.Time { return j.report.Verdict.At }

// Activity is as last set.
func (j *Journal) Activity() wire.Activity { return j.report.Verdict.Activity }

// Set records the activity.
func (j *Journal) Set(activity wire.Activity) { j.report.Verdict.Activity = activity }

// User adds what a person said.
func (j *Journal) User(s string) {
	if v := &j.report.Verdict; j.addText(wire.RoleUser, wire.TypeText, s) {
		v.Prompts = append(slices.Clone(v.Prompts[max(0, len(v.Prompts)-MaxTurns):]), Prompt{Digest: text.Digest(s), At: v.At})
		j.reply = ""
	}
}

// Dropped adds a message that the running turn was given, and will never take in.
func (j *Journal) Dropped(s string, sentAt time.Time) {
	j.Status("dropped with the turn, unread: " + s)
	j.report.Verdict.Prompts = append(slices.Clone(j.report.Verdict.Prompts), Prompt{Digest: text.Digest(s), At: sentAt})
}

// Assistant adds what the agent said.
func (j *Journal) Assistant(s string) {
	if j.addText(wire.RoleAssistant, wire.TypeText, s) {
		j.report.Verdict.LastMessage, j.reply = text.Preview(s), s
	}
}

// Reasoning adds what the agent thought.
func (j *Journal) Reasoning(s string) { j.addText(wire.RoleAssistant, wire.TypeReasoning, s) }

// Status adds a note about the session.
func (j *Journal) Status(s string) { j.addText(wire.RoleSystem, wire.TypeStatus, s) }

// ToolUse adds the start of a tool call.
func (j *Journal) ToolUse(name, detail string) { j.addTool(wire.TypeToolUse, name, detail) }

// ToolResult adds the end of a tool call.
func (j *Journal) ToolResult(name, detail string) { j.addTool(wire.TypeToolResult, name, detail) }

// Failed ends a turn that the agent could not finish.
func (j *Journal) Failed(reason string) {
	j.Status("turn failed: " + reason)
	j.report.Verdict.LastMessage = text.Preview("turn failed: " + reason)
	j.endTurn(wire.Failed, reason)
}

// Interrupted ends a turn that was cut short.
func (j *Journal) Interrupted() {
	j.Status("turn interrupted")
	j.report.Verdict.LastMessage = cmp.Or(text.Preview(j.reply), "turn interrupted")
	j.endTurn(wire.Interrupted, j.reply)
}

// Completed ends a turn that ran its course.
func (j *Journal) Completed() { j.endTurn(wire.Completed, j.reply) }

func (j *Journal) endTurn(outcome wire.Outcome, reply string) {
	v := &j.report.Verdict
	turn := Turn{Prompts: v.Prompts, Reply: wire.Reply{Status: outcome, Text: text.Reply(reply)}, EndedAt: v.At}
	j.report.Turns = append(j.report.Turns[max(0, len(j.report.Turns)-MaxTurns):], turn)
	v.Prompts, v.Activity, j.reply = nil, wire.NeedsInput, ""
}

// SetSource records what is being followed.
func (j *Journal) SetSource(source string) { j.report.Verdict.Source = source }

// SetLink records the health of the source.
func (j *Journal) SetLink(link Link) { j.report.Verdict.Link = link }

// Unknown notes a type of record that the fold has never heard of, once.
func (j *Journal) Unknown(kind string) {
	if kind = text.Preview(kind); len(j.unknown) < maxUnknown && !slices.Contains(j.unknown, kind) {
		j.unknown = append(j.unknown, kind)
		j.Status("unrecognised record: " + kind)
	}
}

func (j *Journal) addText(role, kind, s string) (added bool) {
	if s = text.Field(s); text.Blank(s) {
		return false
	}
	j.add(wire.Message{Role: role, Type: kind, Text: s})
	return true
}

func (j *Journal) addTool(kind, name, detail string) {
	j.add(wire.Message{Role: wire.RoleTool, Type: kind, Tool: &wire.Tool{Name: text.Preview(name), Detail: text.Field(detail)}})
}

func (j *Journal) add(row wire.Message) {
	row.TS = wire.Stamp(j.report.Verdict.At)
	// More than a feed holds is kept, so that the feed sees that it overflowed.
	if rows := j.report.Rows; len(rows) == 2*MaxRows {
		j.report.Rows = slices.Delete(rows, 0, MaxRows)
	}
	j.report.Rows = append(j.report.Rows, row)
}
