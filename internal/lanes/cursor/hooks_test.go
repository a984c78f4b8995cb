package cursor

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

// Each line is an event's name and its payload.
const twoChats = `beforeSubmitPrompt {"session_id":"11111111-1111-4111-8111-111111111111","prompt":"build"}
sessionStart {"session_id":"not a uuid"}
preToolUse {"tool_name":"Grep","tool_input":{"pattern":"x"}}
postToolUseFailure {"tool_name":"Grep","error_message":"timed out"}
preToolUse {"tool_name":"Shell","tool_input":{"command":"make"}}
afterShellExecution {"command":"make","output":""}
afterFileEdit {"file_path":"/a.go","edits":[{}]}
postToolUse {"tool_name":"Shell"}
afterAgentResponse {"text":"Built."}
stop {"status":"aborted"}
beforeSubmitPrompt {"session_id":"22222222-2222-4222-8222-222222222222","prompt":"anew"}
sessionEnd {"session_id":"11111111-1111-4111-8111-111111111111","reason":"user_close"}
`

func fold(hooks string) lanes.Report {
	var c chat
	for line := range strings.Lines(hooks) {
		event, payload, _ := strings.Cut(line, " ")
		c.hook(event, gjson.Parse(payload), time.Now())
	}
	return c.Take()
}

func TestHooksFold(t *testing.T) {
	report := fold(twoChats)
	lanetest.Same(t, lanetest.Rows(report.Rows), []string{
		"user: build", "status: session started",
		`tool_use Grep: {"pattern":"x"}`, "status: Grep failed: timed out",
		"tool_use Shell: make", "tool_result Shell: make", "tool_result Edit: /a.go (1 edit)",
		"assistant: Built.", "status: turn interrupted",
		"status: switched to another conversation", "user: anew",
	})
	lanetest.Same(t, report.Verdict.Activity, wire.Working)
}

func FuzzHooks(f *testing.F) { lanetest.FuzzFold(f, fold, twoChats) }
