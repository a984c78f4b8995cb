package codex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// maxCalls bounds the tool calls that are remembered for their late results.
const maxCalls = 256

// bookkeeping is every record that is known to say nothing for a feed.
var bookkeeping = strings.Fields(`session_meta world_state turn_context token_count token_usage_record
	thread_settings_applied retained_context compacted message item_started agent_reasoning_raw_content
	exec_command_begin exec_command_end patch_apply_begin patch_apply_end mcp_tool_call_end web_search_end
	thread_name_updated ghost_snapshot compaction tool_search_call tool_search_output web_search_call
	entered_review_mode exited_review_mode thread_rolled_back additional_tools HookPrompt ImageView`)

// rollout folds the records of codex's rollout files. Older releases log what
// was said as events, newer ones as completed items, and both repeat some of it
// as the model's own response items.
type rollout struct {
	lanes.Journal
	// last is the latest text row, and the type of record that it came from.
	last  struct{ text, source string }
	calls []*call
	// unread are the hub's messages that no record has shown yet. Codex drops those
	// that are waiting for a tool call when the turn is interrupted.
	unread []steered
}

type steered struct {
	message string
	at      time.Time
}

func (r *rollout) read(message string) {
	if i := slices.IndexFunc(r.unread, func(s steered) bool { return text.Digest(s.message) == text.Digest(message) }); i >= 0 {
		r.unread = slices.Delete(r.unread, i, i+1)
	}
}

func (r *rollout) user(message string) {
	r.read(message)
	r.User(message)
}

func (r *rollout) aborted() {
	for len(r.unread) > 0 && r.unread[0].at.Before(r.Latest()) {
		r.Dropped(r.unread[0].message, r.unread[0].at)
		r.unread = r.unread[1:]
	}
	r.Interrupted()
}

// call is a tool call. Codex may log its result twice: as an item, and then as
// the output that the model sees.
type call struct {
	id, name string
	// input is kept while the call is open, for whoever is asked to approve it.
	input string
	// answered means that the feed has its result, closed that the model has.
	answered, closed bool
}

// script reports a code-mode call, whose commands are logged under other ids.
func (c *call) script() bool { return c.name == "exec" || c.name == "wait" }

func (r *rollout) Restart() {
	*r = rollout{Journal: r.Journal}
	r.Journal.Restart()
}

func (r *rollout) Record(record gjson.Result, now time.Time) {
	kind := record.Get("type").Str
	payload := record.Get("payload")
	if kind == "event_msg" || kind == "response_item" {
		kind = payload.Get("type").Str
	}
	if slices.Contains(bookkeeping, kind) {
		return
	}
	r.At(lanes.RecordTime(record.Get("timestamp"), now))
	switch kind {
	case "task_started", "turn_started":
		r.last.text = ""
		r.Set(wire.Working)
	case "task_complete", "turn_complete":
		if failure := payload.Get("error.message").Str; failure != "" {
			r.Failed(failure)
		} else {
			r.Completed()
		}
	case "turn_aborted":
		r.aborted()
	case "error":
		r.Status(payload.Get("message").Str)
	case "context_compacted":
		r.Status("context compacted")
	case "user_message":
		r.say(r.user, payload.Get("message").Str, kind)
	case "agent_message":
		r.say(r.Assistant, payload.Get("message").Str, kind)
	case "agent_reasoning":
		r.say(r.Reasoning, payload.Get("text").Str, kind)
	case "reasoning":
		r.say(r.Reasoning, lanes.JoinText(payload.Get("summary"), "\n\n"), kind)
	case "function_call", "custom_tool_call":
		r.startCall(payload)
	case "function_call_output", "custom_tool_call_output":
		r.closeCall(payload)
	case "item_completed":
		r.item(payload.Get("item"))
	default:
		r.Unknown(kind)
	}
}

const fromItem = "item"

// say adds a text row unless it repeats the last. Two items are two messages,
// even with the same words.
func (r *rollout) say(add func(string), words, source string) {
	words = strings.TrimSpace(words)
	kept := text.Field(words)
	reply := source == "agent_message" && r.last.source == "user_message"
	if kept != r.last.text || reply || source == fromItem && r.last.source == fromItem {
		add(words)
	}
	r.last.text, r.last.source = kept, strings.Clone(source)
}

func (r *rollout) item(item gjson.Result) {
	switch kind := item.Get("type").Str; kind {
	case "UserMessage":
		r.say(r.user, lanes.JoinText(item.Get("content"), "\n"), fromItem)
	case "AgentMessage":
		r.say(r.Assistant, lanes.JoinText(item.Get("content"), ""), fromItem)
	case "Plan":
		r.say(r.Assistant, item.Get("text").Str, fromItem)
	case "Reasoning":
		r.say(r.Reasoning, lanes.JoinText(item.Get("summary_text"), "\n\n"), fromItem)
	case "CommandExecution":
		words := item.Get("command").Array()
		command := ""
		if len(words) > 0 {
			command = words[len(words)-1].Str // after the shell and its -lc
		}
		r.finish(item, "exec_command", command, commandResult(item.Get("aggregated_output").Str, item.Get("status").Str, item.Get("exit_code").Int()))
	case "FileChange":
		paths := lanes.JoinText(item.Get("changes.@keys"), "\n")
		r.finish(item, "apply_patch", paths, cmp.Or(item.Get("stdout").Str+item.Get("stderr").Str, item.Get("status").Str))
	case "WebSearch":
		r.ToolUse("web_search", item.Get("query").Str)
	case "ContextCompaction":
		r.Status("context compacted")
	case "CollabAgentToolCall", "McpToolCall", "DynamicToolCall": // the call's own output tells it
	default:
		if !slices.Contains(bookkeeping, kind) {
			r.Unknown(kind)
		}
	}
}

func commandResult(output, status string, exit int64) string {
	switch {
	case status == "declined":
		return status
	case exit != 0:
		return fmt.Sprintf("exit status %d\n%s", exit, output)
	default:
		return output
	}
}

func (r *rollout) startCall(payload gjson.Result) {
	c := &call{id: strings.Clone(payload.Get("call_id").Str), name: strings.Clone(payload.Get("name").Str)}
	r.calls = append(r.calls[max(0, len(r.calls)-maxCalls):], c)
	arguments := payload.Get("arguments").Str
	c.input = cmp.Or(gjson.Get(arguments, "cmd").Str, arguments, payload.Get("input").Str)
	r.ToolUse(c.name, c.input)
	r.last.text = ""
	// A catch-up may have begun after the turn did.
	r.Set(cmp.Or(r.Activity(), wire.Working))
}

func (r *rollout) findCall(match func(*call) bool) *call {
	for _, c := range slices.Backward(r.calls) {
		if match(c) {
			return c
		}
	}
	return nil
}

// finish takes the item of a command or patch that has ended.
func (r *rollout) finish(item gjson.Result, tool, what, result string) {
	id := item.Get("id").Str
	c := r.findCall(func(c *call) bool { return c.id == id })
	if c == nil {
		c = r.findCall(func(c *call) bool { return c.script() && !c.closed })
	}
	switch {
	case c == nil && item.Get("source").Str == "user_shell":
		r.ToolUse(tool, what)
		r.ToolResult(tool, result)
	case c == nil || c.closed: // it outlasted its call
		r.Status("finished in the background: " + what + "\n" + result)
	default:
		c.answered = true
		r.ToolResult(c.name, result)
	}
}

func (r *rollout) closeCall(payload gjson.Result) {
	id := payload.Get("call_id").Str
	c := cmp.Or(r.findCall(func(c *call) bool { return c.id == id }), &call{name: "tool"})
	output := lanes.JoinText(payload.Get("output"), "")
	if !c.answered || strings.HasPrefix(output, "Script failed") {
		r.ToolResult(c.name, output)
	}
	c.answered, c.closed, c.input = true, true, ""
}
