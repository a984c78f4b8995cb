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
	// open means that a turn is running, and ended that its end has been told.
	open, ended bool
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

// history takes the reply to a request for messages.
func (f *fold) history(messages gjson.Result) {
	for _, message := range messages.Array() {
		info := message.Get("info")
		f.At(time.UnixMilli(info.Get("time.created").Int()))
		f.begin(info)
		for _, part := range message.Get("parts").Array() {
			f.part(part)
		}
		f.finish(info)
	}
}

func (f *fold) message(info gjson.Result) {
	f.begin(info)
	f.finish(info)
}

func (f *fold) begin(info gjson.Result) {
	if info.Get("role").Str == "user" && f.done.add("user "+info.Get("id").Str) {
		f.open, f.ended = true, false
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
	if failure := info.Get("error"); failure.Exists() && f.done.add("error "+id) {
		f.failure(failure)
	}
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
		f.Set(wire.Working)
		f.open = true
		return
	}
	if f.open && !f.ended {
		f.Completed()
	}
	f.open = false
	f.Set(wire.NeedsInput)
}

// failure takes an error, which comes both as an event and on its message.
func (f *fold) failure(failure gjson.Result) {
	name := failure.Get("name").Str
	switch {
	case f.ended:
	case name == "ContextOverflowError": // it compacts the conversation and goes on
	case name == "MessageAbortedError":
		f.ended = true
		f.Interrupted()
	default:
		f.ended = true
		f.Failed(cmp.Or(failure.Get("data.message").Str, name))
	}
}

// askOf reads a request for permission or, if it has questions, for answers.
func askOf(request gjson.Result) lanes.Ask {
	id := request.Get("id").Str
	if question := request.Get("questions.0"); question.Exists() {
		return lanes.Awaiting(id, nil, cmp.Or(question.Get("question").Str, question.Get("header").Str))
	}
	patterns, metadata := lanes.JoinText(request.Get("patterns"), ", "), request.Get("metadata")
	detail := cmp.Or(metadata.Get("command").Str, metadata.Get("diff").Str, patterns)
	return lanes.Awaiting(id, &wire.Tool{Name: request.Get("permission").Str, Detail: detail}, patterns)
}

func decisionOf(response string) wire.Decision {
	for decision, word := range responses {
		if word == response {
			return decision
		}
	}
	return ""
}
