package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"
)

type cursor struct {
	chat   string
	config []byte
}

func newCursor(*link) *cursor {
	return &cursor{uuid.NewString(), got(os.ReadFile(filepath.Join(os.Getenv("HOME"), ".cursor", "hooks.json")))}
}

func (c *cursor) frame(draft string, _ bool) (title string, rows []string) {
	return "Cursor", []string{"  → " + draft, "", "  Stand-in · ~"}
}

func (c *cursor) hook(event string, payload object) {
	payload["conversation_id"] = c.chat
	hook := exec.Command("/bin/sh", "-c", gjson.GetBytes(c.config, "hooks."+event+".0.command").Str)
	hook.Stdin = bytes.NewReader(encode(payload))
	must(hook.Run())
}

func (c *cursor) begin(prompt string) { c.hook("beforeSubmitPrompt", object{"prompt": prompt}) }

// end runs one hook, so that it is one hook that is timed. The reply would be another's.
func (c *cursor) end(string) { c.hook("stop", object{"status": "completed"}) }
