package fakeagent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
)

// persona is what sets one agent apart: how it looks, and how it tells of a turn.
type persona interface {
	frame(draft string, busy bool) (glyph, title, composer string)
	start()
	begin(prompt string)
	useTools()
	finish(answer string)
	abort()
}

type object = map[string]any

var rule = strings.Repeat("─", 70)

func dim(text string) string { return "\x1b[2m" + text + "\x1b[m" }

// claude tells of nothing.
type claude struct{}

func (claude) frame(draft string, _ bool) (glyph, title, composer string) {
	return "❯", "✳ fake", rule + "\n❯ " + draft + "\n" + rule + "\n  https://claude.ai/code/session_fake"
}
func (claude) start()        {}
func (claude) begin(string)  {}
func (claude) useTools()     {}
func (claude) finish(string) {}
func (claude) abort()        {}

// codex names its thread in the title and writes a rollout.
type codex struct{ thread, rollout string }

func newCodex() codex {
	thread := uuid.Must(uuid.NewV7()).String()
	day := filepath.Join(os.Getenv("HOME"), ".codex", "sessions", time.Now().Format("2006/01/02"))
	return codex{thread, filepath.Join(day, "rollout-fake-"+thread+".jsonl")}
}

func (c codex) frame(draft string, busy bool) (glyph, title, composer string) {
	state := "Ready"
	if busy {
		state = "Working"
	}
	return "›", state + " | " + c.thread[:29] + "...",
		rule + "\n› " + cmp.Or(draft, dim("Ask Codex to do anything")) + "\n" + rule + "\n  fake · ~"
}

func (c codex) log(payloads ...object) {
	for _, payload := range payloads {
		line, err := json.Marshal(object{"timestamp": time.Now().UTC(), "type": "event_msg", "payload": payload})
		check(err)
		appendTo(c.rollout, string(line)+"\n")
	}
}

func (codex) start() {}

func (c codex) begin(prompt string) {
	c.log(object{"type": "task_started"}, object{"type": "user_message", "message": prompt})
}

func (c codex) useTools() {
	c.log(object{"type": "agent_reasoning", "text": "A build will tell."},
		object{"type": "function_call", "call_id": "1", "name": "exec_command", "arguments": `{"cmd":"make <all>"}`},
		object{"type": "function_call_output", "call_id": "1", "output": "\x1b[32mbuilt\x1b[m"})
}

func (c codex) finish(answer string) {
	c.log(object{"type": "agent_message", "message": answer}, object{"type": "task_complete"})
}

func (c codex) abort() { c.log(object{"type": "turn_aborted"}) }

// cursor runs the commands in hooks.json.
type cursor struct{ chat string }

func newCursor() cursor { return cursor{uuid.NewString()} }

func (cursor) frame(draft string, busy bool) (glyph, title, composer string) {
	row := "  → " + cmp.Or(draft, dim("Add a follow-up"))
	if busy {
		row += "      ctrl+c to stop"
	}
	return "→", "", row + "\n\n  Auto\n  ~"
}

func (c cursor) hook(event string, payload object) {
	var config struct {
		Hooks map[string][]struct{ Command string }
	}
	data, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".cursor", "hooks.json"))
	if json.Unmarshal(data, &config) != nil {
		return
	}
	payload["session_id"], payload["conversation_id"], payload["hook_event_name"] = c.chat, c.chat, event
	input, err := json.Marshal(payload)
	check(err)
	for _, entry := range config.Hooks[event] {
		cmd := exec.Command("sh", "-c", entry.Command)
		cmd.Stdin = bytes.NewReader(input)
		if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
			record(HookFaults, fmt.Sprintf("%s: %v: %s", event, err, output))
		}
	}
}

func (c cursor) start()              { c.hook("sessionStart", object{}) }
func (c cursor) begin(prompt string) { c.hook("beforeSubmitPrompt", object{"prompt": prompt}) }
func (c cursor) abort()              { c.hook("stop", object{"status": "aborted"}) }

func (c cursor) useTools() {
	c.hook("preToolUse", object{"tool_name": "Shell", "tool_input": object{"command": "make"}})
	c.hook("afterShellExecution", object{"command": "make", "output": "built\n", "duration": 1.5})
	c.hook("postToolUse", object{"tool_name": "Shell"})
	c.hook("preToolUse", object{"tool_name": "Write", "tool_input": object{"file_path": "main.go"}})
	c.hook("afterFileEdit", object{"file_path": "main.go", "edits": []object{{}, {}}})
	c.hook("postToolUse", object{"tool_name": "Write"})
	c.hook("preToolUse", object{"tool_name": "Grep", "tool_input": object{"pattern": "("}})
	c.hook("postToolUseFailure", object{"tool_name": "Grep", "error_message": "bad pattern"})
}

func (c cursor) finish(answer string) {
	c.hook("afterAgentResponse", object{"text": answer})
	c.hook("stop", object{"status": "completed"})
}
