package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

type claude struct {
	journal
	link                     *link
	session, cwd, statusPath string
}

func newClaude(l *link) *claude {
	store := filepath.Join(os.Getenv("HOME"), ".claude")
	c := &claude{link: l, session: uuid.NewString(), cwd: got(os.Getwd()), statusPath: fmt.Sprintf("%s/sessions/%d.json", store, os.Getpid())}
	c.journal = journal(filepath.Join(store, "projects", regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(c.cwd, "-"), c.session+".jsonl"))
	must(os.MkdirAll(filepath.Dir(c.statusPath), 0o700))
	c.setStatus("idle")
	return c
}

func (c *claude) setStatus(status string) {
	must(os.WriteFile(c.statusPath, encode(object{"sessionId": c.session, "cwd": c.cwd, "status": status, "statusUpdatedAt": time.Now().UnixMilli()}), 0o600))
}

func (c *claude) frame(draft string, busy bool) (title string, rows []string) {
	footer := "? for shortcuts"
	if busy {
		footer = "esc to interrupt"
	}
	return "✳ stand-in", []string{"  https://claude.ai/code/session_" + c.session, rule, "❯ " + draft, rule, "  \x1b[38;5;248m" + footer + "\x1b[m"}
}

func claudeMessage(role, words string) object {
	return object{"type": role, "message": object{"role": role, "content": []object{{"type": "text", "text": words}}}}
}

func (c *claude) begin(prompt string) {
	c.setStatus("busy")
	c.record(claudeMessage("user", prompt))
}

func (c *claude) end(reply string) {
	if reply == "" {
		c.record(claudeMessage("user", "[Request interrupted by user]"))
	} else {
		c.record(claudeMessage("assistant", reply), object{"type": "system", "subtype": "turn_duration"})
	}
	c.setStatus("idle")
}

// ask leaves the status file and the screen alone, so that only the hook can
// tell the hub.
func (c *claude) ask(cue note) {
	request := object{"tool_name": "Bash", "tool_input": object{"command": cue.Text}}
	if cue.What == cueQuestion {
		question := object{"question": cue.Text, "options": []object{{"label": "Red"}, {"label": "Blue"}}}
		request = object{"tool_name": "AskUserQuestion", "tool_input": object{"questions": []object{question}}}
	}
	settings := os.Args[slices.Index(os.Args, "--settings")+1]
	hook := exec.Command("/bin/sh", "-c", gjson.Get(settings, "hooks.PermissionRequest.0.hooks.0.command").Str)
	hook.Stdin, hook.Env = bytes.NewReader(encode(request)), append(os.Environ(), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	go func() { c.link.say(saidAnswered, string(got(hook.Output()))) }()
}
