package bench

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

type codex struct {
	journal
	thread string
}

func runCodex() {
	if slices.Contains(os.Args, "app-server") {
		runCodexServer(strings.TrimPrefix(os.Args[len(os.Args)-1], "unix://"))
	} else {
		runAgent(newCodex)
	}
}

func newCodex(*link) *codex {
	thread := got(uuid.NewV7()).String()
	name := time.Now().UTC().Format("2006/01/02/rollout-2006-01-02T15-04-05-") + thread + ".jsonl"
	return &codex{journal(filepath.Join(os.Getenv("HOME"), ".codex", "sessions", name)), thread}
}

func (c *codex) frame(draft string, busy bool) (title string, rows []string) {
	title = "Ready"
	if busy {
		title, rows = "Working", []string{"• Working (0s • esc to interrupt)"}
	}
	if draft == "" {
		draft = "\x1b[2mAsk Codex to do anything\x1b[m"
	}
	return title + " | " + c.thread, append(rows, rule, "\x1b[1m›\x1b[m "+draft, rule, "  \x1b[38;5;223mstand-in\x1b[m · ~")
}

func codexEvent(kind string) object {
	return object{"type": "event_msg", "payload": object{"type": kind}}
}

func codexItem(kind, words string) object {
	item := object{"type": kind, "content": []object{{"type": "text", "text": words}}}
	return object{"type": "event_msg", "payload": object{"type": "item_completed", "item": item}}
}

func (c *codex) begin(prompt string) {
	c.record(codexEvent("task_started"), codexItem("UserMessage", prompt))
}

func (c *codex) end(reply string) {
	if reply == "" {
		c.record(codexEvent("turn_aborted"))
	} else {
		c.record(codexItem("AgentMessage", reply), codexEvent("task_complete"))
	}
}
