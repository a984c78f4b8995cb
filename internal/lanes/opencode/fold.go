package opencode

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// responses are opencode's words for the decisions.
var responses = map[wire.Decision]string{wire.Allow: "once", wire.AllowAlways: "always", wire.Deny: "reject"}

// fold turns one conversation's messages into rows. opencode sends each message
// and part whole, again and again, and a reconnect reads them once more, so
// every step here may be repeated.
type fold struct {
	lanes.Journal
	done recent
	// streaming is text that has no end of its own yet.
	streaming []gjson.Result
	turn      turn
}

// turn is what is known of the running turn. Its end is told at idle and no
// sooner, since opencode would lose a prompt that came in between.
type turn struct {
	// prompt is the id of its latest user message.
	prompt string
	// busy tells its idle from a repeat of the last turn's.
	busy bool
	// replied means that its latest message is a finished one of the agent's, and
	// final that no tool's result follows that.
	replied, final bool
	failure        gjson.Result
}

// recent is a set that forgets its oldest members, long after a reconnect could
// bring them up again.
type recent struct{ newer, older map[string]bool }

func (r *recent) has(key string) bool { return r.newer[key] || r.older[key] }

// add reports whether the key is new.
func (r *recent) add(key string) bool {
	const generation = 8192
	isNew := !r.has(key)
	if r.newer == nil || len(r.newer) == generation {
		r.older, r.newer = r.newer, map[string]bool{}
	}
	r.newer[key] = true
	return isNew
}

// event takes an event of the conversation itself.
func (f *fold) event(kind string, properties gjson.Result, now time.Time) {
	f.At(now)
	switch kind {
	case "message.updated":
		f.message(properties.Get("info"))
	case "message.part.updated":
		f.part(properties.Get("part"))
	case "session.status":
		f.status(properties.Get("status.type").Str)
	case "session.idle":
		f.status("idle")
	case "session.error":
		f.failure(properties.Get("error"))
	}
}

// history takes the reply to a request for messages, and the status before it.
func (f *fold) history(messages gjson.Result, status string) {
	for _, message := range messages.Array() {
		info := message.Get("info")
		if info.Get("role").Str == "user" && f.turn.final && !f.done.has("user "+info.Get("id").Str) {
			f.end()
		}
		f.At(time.UnixMilli(info.Get("time.created").Int()))
		f.begin(info)
		for _, part := range message.Get("parts").Array() {
			f.part(part)
		}
		f.finish(info)
	}
	// A prompt without a reply may have come after the status was read.
	f.turn.busy = f.turn.replied
	f.status(status)
}

func (f *fold) message(info gjson.Result) {
	f.begin(info)
	f.finish(info)
}

func (f *fold) begin(info gjson.Result) {
	if id := info.Get("id").Str; info.Get("role").Str == "user" && f.done.add("user "+id) {
		f.turn = turn{prompt: strings.Clone(id), busy: f.turn.busy}
	}
}

func (f *fold) finish(info gjson.Result) {
	id := info.Get("id").Str
	if info.Get("time.completed").Exists() {
		for _, part := range slices.Clone(f.streaming) {
			if part.Get("messageID").Str == id {
				f.text(part, true)
			}
		}
	}
	// A message of the last turn may be sent again after the next has begun.
	if f.turn.prompt == "" || info.Get("parentID").Str != f.turn.prompt {
		return
	}
	failure := info.Get("error")
	f.failure(failure)
	f.turn.replied = info.Get("time.completed").Exists()
	f.turn.final = f.turn.replied && (failure.Exists() || info.Get("finish").Str != "tool-calls")
}

func (f *fold) part(part gjson.Result) {
	switch kind := part.Get("type").Str; kind {
	case "text", "reasoning":
		f.text(part, part.Get("time.end").Exists())
	case "tool":
		f.tool(part)
	case "compaction":
		if f.done.add("part " + part.Get("id").Str) {
			f.Status("context compacted")
		}
	case "step-start", "step-finish", "snapshot", "patch", "file", "agent", "subtask", "retry":
	default:
		f.Unknown(kind)
	}
}

func (f *fold) text(part gjson.Result, whole bool) {
	const maxStreaming = 16
	id, said := part.Get("id").Str, part.Get("text").Str
	fromUser := f.done.has("user " + part.Get("messageID").Str)
	f.streaming = slices.DeleteFunc(f.streaming, func(p gjson.Result) bool { return p.Get("id").Str == id })
	switch {
	case said == "", part.Get("synthetic").Bool():
	case !whole && !fromUser:
		f.streaming = append(f.streaming[max(0, len(f.streaming)-maxStreaming):], part)
	case !f.done.add("part " + id):
	case fromUser:
		f.User(strings.TrimSpace(said))
	case part.Get("type").Str == "reasoning":
		f.Reasoning(said)
	default:
		f.Assistant(said)
	}
}

func (f *fold) tool(part gjson.Result) {
	id, name, state := part.Get("id").Str, part.Get("tool").Str, part.Get("state")
	status := state.Get("status").Str
	if status != "pending" && f.done.add("part "+id) {
		f.ToolUse(name, lanes.ToolInput(state.Get("input")))
	}
	if (status == "completed" || status == "error") && f.done.add("result "+id) {
		f.ToolResult(name, cmp.Or(state.Get("output").Str, state.Get("error").Str))
	}
}

// status takes idle, busy or retry.
func (f *fold) status(status string) {
	if status != "idle" {
		f.turn.busy = true
		f.Set(wire.Working)
		return
	}
	if f.turn.busy || f.turn.failure.Exists() {
		f.end()
	}
	f.Set(wire.NeedsInput)
}

// failure takes an error, which comes both as an event and on its message.
func (f *fold) failure(failure gjson.Result) {
	// After an overflow it compacts the conversation and goes on.
	if name := failure.Get("name").Str; name != "" && name != "ContextOverflowError" && f.turn.prompt != "" {
		f.turn.failure = failure
	}
}

func (f *fold) end() {
	switch name := f.turn.failure.Get("name").Str; {
	case f.turn.prompt == "":
	case name == "":
		f.Completed()
	case name == "MessageAbortedError":
		f.Interrupted()
	default:
		f.Failed(cmp.Or(f.turn.failure.Get("data.message").Str, name))
	}
	f.turn = turn{}
}

// askOf reads a request for permission or, if it has questions, for answers.
func askOf(request gjson.Result) lanes.Ask {
	id := request.Get("id").Str
	if question := request.Get("questions.0"); question.Exists() {
		return lanes.Awaiting(id, nil, cmp.Or(question.Get("question").Str, question.Get("header").Str))
	}
	patterns, metadata := lanes.JoinText(request.Get("patterns"), ", "), request.Get("metadata")
	detail := cmp.Or(metadata.Get("command").Str, metadata.Get("diff").Str, patterns)
	ask := lanes.Awaiting(id, &wire.Tool{Name: request.Get("permission").Str, Detail: detail}, patterns)
	if always := lanes.JoinText(request.Get("always"), ", "); always != "" {
		ask.Always = ask.Tool.Name + "(" + always + ")"
	}
	return ask
}

func decisionOf(response string) wire.Decision {
	for decision, word := range responses {
		if word == response {
			return decision
		}
	}
	return ""
}
