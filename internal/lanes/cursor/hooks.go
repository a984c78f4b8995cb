package cursor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// events are the hooks that are wired.
var events = []string{
	"sessionStart", "beforeSubmitPrompt", "preToolUse", "afterShellExecution", "afterFileEdit",
	"postToolUse", "postToolUseFailure", "afterAgentResponse", "stop", "sessionEnd",
}

// MaxHook implements lanes.Hooked. A hook is the only source of a command's output.
func (Agent) MaxHook() int64 { return 256 << 10 }

// Watch implements lanes.Watchable.
func (Agent) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	return &watcher{host: host, fold: chat{id: pane.Pin}, inbox: lanes.NewInbox()}
}

// watcher is pushed to. Cursor keeps no record that a later hub could read.
type watcher struct {
	host  lanes.Host
	fold  chat
	inbox *lanes.Inbox
}

// Hook implements lanes.HookHandler.
func (w *watcher) Hook(ctx context.Context, hook lanes.Hook) ([]byte, error) {
	if !gjson.ValidBytes(hook.Payload) {
		w.host.Logf("ignored a %s hook that is not JSON", hook.Event)
		return nil, nil
	}
	return nil, w.inbox.Do(ctx, func() error {
		w.fold.hook(hook.Event, gjson.ParseBytes(hook.Payload), time.Now())
		return nil
	})
}

func (w *watcher) Run(ctx context.Context) {
	defer w.inbox.Close()
	for {
		w.host.Report(w.fold.Take())
		w.host.Pin(ctx, w.fold.id)
		select {
		case <-ctx.Done():
			return
		case job := <-w.inbox.Jobs():
			job()
		}
	}
}

// chat folds the hooks of whichever chat the terminal shows.
type chat struct {
	lanes.Journal
	id string
	// left is the chat before, whose end may be told after the next has begun.
	left string
}

func (c *chat) hook(event string, payload gjson.Result, now time.Time) {
	id := cmp.Or(payload.Get("session_id").Str, payload.Get("conversation_id").Str)
	if id != c.id && len(id) == 36 && uuid.Validate(id) == nil {
		if id == c.left && (event == "sessionEnd" || event == "stop") {
			return
		}
		if c.id != "" {
			c.Switch(now)
		}
		c.left, c.id = c.id, strings.Clone(id)
		c.SetSource("the hooks of chat " + id)
	}
	c.At(now)
	field := func(name string) string { return payload.Get(name).Str }
	switch event {
	case "sessionStart":
		c.Status("session started")
		// Cursor does not wait for this hook, so the first prompt's may have passed it.
		c.Set(cmp.Or(c.Activity(), wire.NeedsInput))
	case "beforeSubmitPrompt":
		c.User(field("prompt"))
		c.Set(wire.Working)
	case "preToolUse":
		c.ToolUse(field("tool_name"), lanes.ToolInput(payload.Get("tool_input")))
		c.Set(wire.Working)
	case "afterShellExecution":
		c.ToolResult("Shell", cmp.Or(field("output"), field("command")))
	case "afterFileEdit":
		c.ToolResult("Edit", edits(field("file_path"), payload.Get("edits.#").Int()))
	case "postToolUse": // it only shows that the turn is alive
	case "postToolUseFailure":
		c.Status(field("tool_name") + " failed: " + field("error_message"))
	case "afterAgentResponse":
		c.Assistant(field("text"))
	case "stop":
		c.stop(field("status"))
	case "sessionEnd":
		c.Status("session ended: " + field("reason"))
		c.Set("")
	default:
		c.Unknown(event)
	}
}

func (c *chat) stop(status string) {
	switch status {
	case "completed", "":
		c.Completed()
	case "aborted":
		c.Interrupted()
	default:
		c.Failed(status)
	}
}

func edits(path string, count int64) string {
	if count == 1 {
		return path + " (1 edit)"
	}
	return fmt.Sprintf("%s (%d edits)", path, count)
}
