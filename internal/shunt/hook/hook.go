// Package hook is claude's PreToolUse hook. It routes a session's shell commands
// to a host, and says where that routing stops.
//
// Claude runs the original command here if a hook fails in any way but exit
// status 2. So whatever goes wrong with a shell tool ends in a refusal.
package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/text"
)

var (
	// routedTools run their "command" in a POSIX shell.
	routedTools = []string{"Bash", "Monitor"}
	// shellTools must all reach the hook.
	shellTools     = append(slices.Clone(routedTools), "PowerShell")
	localDiskTools = []string{"Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "Grep", "Glob"}
)

const agentTool = "Agent"

// Matcher selects every tool that the hook has something to say about.
func Matcher() string {
	return strings.Join(slices.Concat(shellTools, []string{agentTool}, localDiskTools), "|")
}

// Command is what claude is to run. It blocks the call if shunt is missing or killed.
func Command() string { return shellescape.Quote(Self()) + " hook || exit 2" }

// call is the hook's input.
type call struct {
	Session string                     `json:"session_id"`
	Tool    string                     `json:"tool_name"`
	Input   map[string]json.RawMessage `json:"tool_input"`
	Mode    string                     `json:"permission_mode"`
	Cwd     string                     `json:"cwd"`
}

func (c *call) text(field string) (value string, ok bool) {
	err := json.Unmarshal(c.Input[field], &value)
	return value, err == nil
}

// with returns the whole input with one field changed, since a reply replaces it.
func (c *call) with(field, value string) map[string]json.RawMessage {
	input := maps.Clone(c.Input)
	input[field] = encode(value)
	return input
}

// reply is the hook's output. The zero value is silence.
type reply struct {
	Event    string                     `json:"hookEventName"`
	Decision string                     `json:"permissionDecision,omitempty"`
	Reason   string                     `json:"permissionDecisionReason,omitempty"`
	Input    map[string]json.RawMessage `json:"updatedInput,omitempty"`
	Context  string                     `json:"additionalContext,omitempty"`
}

func encode(value any) []byte {
	var encoded bytes.Buffer
	_ = text.WriteJSON(&encoded, value) // text, and JSON that has been read
	return encoded.Bytes()
}

// Main answers one call, and returns the exit status.
func Main(stdin io.Reader, stdout, stderr io.Writer) int {
	const exitBlocked = 2
	var c call
	answer, err := c.answer(stdin)
	if err != nil && c.Tool != "" && !slices.Contains(shellTools, c.Tool) {
		answer, err = reply{Context: "[shunt] cannot tell where this session is routed: " + err.Error()}, nil
	}
	if err == nil && (answer.Input != nil || answer.Context != "") {
		answer.Event = "PreToolUse"
		_, err = stdout.Write(encode(map[string]reply{"hookSpecificOutput": answer}))
	}
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "[shunt] nothing was run: %v\n", err)
		return exitBlocked
	}
	return 0
}

func (c *call) answer(stdin io.Reader) (_ reply, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("the hook crashed: %v", failure)
		}
	}()
	if err := json.NewDecoder(stdin).Decode(c); err != nil {
		return reply{}, fmt.Errorf("the hook's input is not a tool call: %w", err)
	}
	if c.Tool == "" || !regexp.MustCompile(`^[\w.-]+$`).MatchString(c.Session) {
		return reply{}, errors.New("the hook's input lacks a tool_name, or a usable session_id")
	}
	s := stateOf(c.Session)
	if s.ownRouting() != local { // perhaps since it was resumed
		s.markCurrent()
	}
	switch {
	case slices.Contains(routedTools, c.Tool):
		return c.route(s)
	case slices.Contains(shellTools, c.Tool) && s.routing() != local:
		return reply{}, fmt.Errorf("%s cannot be routed, and would run on the local machine; use Bash, or @local first", c.Tool)
	case c.Tool == agentTool:
		return c.tellAgent(s), nil
	case slices.Contains(localDiskTools, c.Tool):
		return c.warnOfLocalDisk(s), nil
	default:
		return reply{}, nil
	}
}
