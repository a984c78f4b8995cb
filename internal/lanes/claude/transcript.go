package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// maxCalls bounds the tool calls that are waiting for their results.
const maxCalls = 256

var (
	pasteTag     = lanes.Pattern(`\n*<pasted_content id="[^"]*">\n?|\n?</pasted_content[^>]*>`)
	slashCommand = lanes.Pattern(`(?s)<command-name>(.*?)</command-name>(?:.*<command-args>(.*)</command-args>)?`)
)

// transcript folds the records of claude's transcript. It has dozens of types of
// bookkeeping, and more in each release, so all but the conversation is dropped.
type transcript struct {
	lanes.Journal
	// open means that a turn has begun and not ended, and answered that the model
	// has had its last word in it. A hook may yet make it go on.
	open, answered bool
	// silent means that the open turn has no output yet, and batch that it took
	// its prompts from the queue, which may have held several.
	silent, batch bool
	// endedAt is when the last turn did.
	endedAt time.Time
	calls   []call
	// onResult, if set, hears of each call that ends.
	onResult func(c call, at time.Time)
}

// call is a tool call. Its gist tells it from others that are open.
type call struct{ id, name, gist string }

func gistOf(input gjson.Result) string { return text.Digest(lanes.ToolInput(input)) }

func (t *transcript) Restart() {
	*t = transcript{Journal: t.Journal, onResult: t.onResult}
	t.Journal.Restart()
}

func (t *transcript) Record(record gjson.Result, now time.Time) {
	var fold func(gjson.Result)
	switch record.Get("type").Str {
	case "user":
		fold = t.user
	case "assistant":
		fold = t.assistant
	case "system":
		fold = t.system
	case "attachment":
		fold = t.attachment
	case "queue-operation":
		t.batch = record.Get("operation").Str == "dequeue" && (!t.open || t.answered)
	}
	if fold != nil && !record.Get("isSidechain").Bool() {
		t.At(lanes.RecordTime(record.Get("timestamp"), now))
		fold(record)
	}
}

// activity is what the transcript alone says.
func (t *transcript) activity() wire.Activity {
	switch {
	case t.open && !t.answered:
		return wire.Working
	case t.open:
		return wire.NeedsInput
	default:
		return t.Activity()
	}
}

func (t *transcript) work() { t.open, t.answered = true, false }

// end closes the turn with one of the journal's endings.
func (t *transcript) end(ending func()) {
	t.open, t.answered, t.silent, t.calls, t.endedAt = false, false, false, nil, t.Latest()
	ending()
}

// abandon ends a turn whose end was not recorded. An interrupt before any output
// leaves no record, and older releases record no end at all.
func (t *transcript) abandon() {
	if t.answered {
		t.end(t.Completed)
	} else if t.open {
		t.end(t.Interrupted)
	}
}

func (t *transcript) user(record gjson.Result) {
	if record.Get("isMeta").Bool() || record.Get("isCompactSummary").Bool() {
		return
	}
	content := record.Get("message.content")
	for _, block := range content.Array() {
		if block.IsObject() && block.Get("type").Str == "tool_result" {
			t.result(block, lanes.RecordTime(record.Get("timestamp"), time.Time{}))
		}
	}
	switch said := lanes.JoinText(content, "\n"); {
	case said == "", strings.HasPrefix(said, "<local-command-"), strings.HasPrefix(said, "<bash-"):
	case strings.HasPrefix(said, "[Request interrupted by user"):
		t.end(t.Interrupted)
	case strings.HasPrefix(said, "<command-"):
		// Only the model's answer shows whether a slash command is a turn.
		if match := slashCommand().FindStringSubmatch(said); match != nil && record.Get("rowSource").Str != "local" {
			t.User(strings.TrimSpace(match[1] + " " + match[2]))
		}
	default:
		if t.answered || t.silent && !t.batch {
			t.abandon()
		}
		t.silent = t.silent || !t.open
		t.prompt(said, record.Get("origin.kind").Str)
	}
}

func (t *transcript) prompt(said, origin string) {
	if origin == "task-notification" {
		t.Status("a background task finished")
	} else {
		t.User(strings.TrimSpace(pasteTag().ReplaceAllString(said, "")))
	}
	t.work()
}

func (t *transcript) result(block gjson.Result, at time.Time) {
	name := "tool"
	id := block.Get("tool_use_id").Str
	if i := slices.IndexFunc(t.calls, func(c call) bool { return c.id == id }); i >= 0 {
		if name = t.calls[i].name; t.onResult != nil {
			t.onResult(t.calls[i], at)
		}
		t.calls = slices.Delete(t.calls, i, i+1)
	}
	t.ToolResult(name, lanes.JoinText(block.Get("content"), "\n"))
}

// attachment takes a prompt that was sent mid-turn, which has no user record.
func (t *transcript) attachment(record gjson.Result) {
	if a := record.Get("attachment"); a.Get("type").Str == "queued_command" {
		t.prompt(lanes.JoinText(a.Get("prompt"), "\n"), cmp.Or(a.Get("origin.kind").Str, a.Get("commandMode").Str))
	}
}

func (t *transcript) assistant(record gjson.Result) {
	message := record.Get("message")
	if record.Get("isApiErrorMessage").Bool() {
		t.end(func() { t.Failed(lanes.JoinText(message.Get("content"), "\n")) })
		return
	}
	t.work()
	t.silent, t.batch = false, false
	for _, block := range message.Get("content").Array() {
		switch block.Get("type").Str {
		case "thinking":
			t.Reasoning(block.Get("thinking").Str)
		case "text":
			t.Assistant(block.Get("text").Str)
			t.answered = len(t.calls) == 0 && message.Get("stop_reason").Str != "tool_use"
		case "tool_use":
			c := call{id: strings.Clone(block.Get("id").Str), name: strings.Clone(block.Get("name").Str), gist: gistOf(block.Get("input"))}
			t.calls, t.answered = append(t.calls[max(0, len(t.calls)-maxCalls):], c), false
			t.ToolUse(c.name, lanes.ToolInput(block.Get("input")))
		}
	}
}

func (t *transcript) system(record gjson.Result) {
	switch record.Get("subtype").Str {
	case "turn_duration":
		if t.open {
			t.end(t.Completed)
		}
	case "compact_boundary":
		t.Status("context compacted")
	}
}
