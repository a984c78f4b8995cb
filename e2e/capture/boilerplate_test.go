//go:build fixtures

package capture

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// bulkyLists are the paths of tool schemas, system prompts and sandbox rules.
var bulkyLists = []string{
	// Codex.
	"payload.tools",
	"payload.file_system_sandbox_policy.entries",
	"payload.permission_profile.file_system.entries",
	"payload.thread_settings.permission_profile.file_system.entries",
	// Claude.
	"attachment.addedLines",
	"attachment.systemPrompt",
	"attachment.tools",
	"shape.tools",
	"tail",
}

var (
	jsonString  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	stringStart = regexp.MustCompile(`^"(?:[^"\\]|\\u....|\\.){0,40}`)
)

// cutBoilerplate shrinks one line of a record. It edits the text in place, so
// that all else stays byte for byte as the agent wrote it.
func cutBoilerplate(line string) string {
	for _, path := range bulkyLists {
		if list := gjson.Get(line, path); list.IsArray() {
			line = line[:list.Index] + "[]" + line[list.Index+len(list.Raw):]
		}
	}
	return jsonString.ReplaceAllStringFunc(line, cutLongString)
}

// cutLongString spares our own long paste. Of the rest it keeps the start,
// which is how injected context is recognized.
func cutLongString(quoted string) string {
	const longest = 400
	ours, _, _ := strings.Cut(longText, "\n")
	if len(quoted) <= longest || strings.Contains(quoted, ours) {
		return quoted
	}
	return stringStart.FindString(quoted) + `[cut]"`
}
