package claude

import (
	"encoding/json"
	"testing"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
)

func TestAlwaysStaysInTheSessionAndGrantsNoMore(t *testing.T) {
	for payload, want := range map[string]string{
		`{"tool_name":"Bash","permission_suggestions":[{"type":"addRules","destination":"localSettings"},{"type":"setMode"}]}`:                 `[{"destination":"session","type":"addRules"}]`,
		`{"tool_name":"Write","tool_input":{"file_path":"/a"}}`:                                                                                `[{"behavior":"allow","destination":"session","rules":[{"ruleContent":"//a","toolName":"Edit"}],"type":"addRules"}]`,
		`{"tool_name":"Bash","tool_input":{"command":"rm *"}}`:                                                                                 `null`,
		`{"tool_name":"Bash","tool_input":{"command":"ls *"},"permission_suggestions":[{"type":"addRules","rules":[{"ruleContent":"ls *"}]}]}`: `null`,
		`{"tool_name":"WebFetch","tool_input":{"command":"x"}}`:                                                                                `null`,
	} {
		got, _ := json.Marshal(newRequest(lanes.Hook{Payload: []byte(payload)}).sessionRules())
		lanetest.Same(t, string(got), want)
	}
}
