package claude

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const questionTool = "AskUserQuestion"

// request is a run of the permission hook.
type request struct {
	lanes.Hook
	tool  string
	input gjson.Result
	// reply takes what the hook is to print. With nothing, claude goes on asking.
	reply chan []byte
}

func newRequest(hook lanes.Hook) *request {
	payload := gjson.ParseBytes(hook.Payload)
	return &request{Hook: hook, tool: payload.Get("tool_name").Str, input: payload.Get("tool_input"), reply: make(chan []byte, 1)}
}

func (r *request) ask(pane *lanes.Pane) lanes.Ask {
	ask := lanes.Awaiting(r.ID, &wire.Tool{Name: r.tool, Detail: r.detail(pane)}, cmp.Or(r.input.Get("plan").Str, lanes.ToolInput(r.input)))
	ask.Always = scopeOf(r.decided(wire.AllowAlways).UpdatedPermissions)
	if r.tool == questionTool {
		ask = lanes.Inquiry(r.ID, r.input.Get("questions"))
	}
	if !holdable(r.Hook) {
		ask.Tool, ask.Questions = nil, nil
		ask.Summary += " (for a sub-agent, in the terminal)"
	}
	return ask
}

// shownIn reports whether a dialog may be this request's.
func (r *request) shownIn(dialog *lanes.Dialog) bool {
	const enough = 200
	if r.tool == questionTool || dialog.Kind == lanes.Question {
		return r.tool == questionTool && dialog.Kind == lanes.Question
	}
	gist := text.Skeleton(cmp.Or(r.input.Get("command").Str, filepath.Base(r.input.Get("file_path").Str)))
	return strings.Contains(text.Skeleton(dialog.Summary), gist[:min(len(gist), enough)])
}

// detail is all that the call would do.
func (r *request) detail(pane *lanes.Pane) string {
	field := func(name string) string { return r.input.Get(name).Str }
	marked := func(mark, lines string) string {
		return "\n" + mark + strings.ReplaceAll(strings.TrimSuffix(lines, "\n"), "\n", "\n"+mark)
	}
	command := pane.RunIn(gjson.GetBytes(r.Payload, "cwd").Str, field("command"))
	switch {
	case r.tool == "Bash" && r.input.Get("dangerouslyDisableSandbox").Bool():
		return "# outside the sandbox\n" + command
	case r.tool == "Bash":
		return command
	case r.tool == "Write":
		return field("file_path") + marked("+", field("content"))
	case r.tool == "Edit" && !r.input.Get("replace_all").Bool():
		return field("file_path") + marked("-", field("old_string")) + marked("+", field("new_string"))
	default:
		return cmp.Or(field("plan"), r.input.Raw)
	}
}

// verdict is the decision that a hook prints.
type verdict struct {
	Behavior           string           `json:"behavior"`
	Message            string           `json:"message,omitempty"`
	UpdatedInput       json.RawMessage  `json:"updatedInput,omitempty"`
	UpdatedPermissions []map[string]any `json:"updatedPermissions,omitempty"`
}

func (v verdict) encode() ([]byte, error) {
	return json.Marshal(map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": permissionEvent, "decision": v}})
}

func (r *request) decided(decision wire.Decision) verdict {
	if decision == wire.Deny {
		return verdict{Behavior: "deny", Message: "The user denied this."}
	}
	v := verdict{Behavior: "allow"}
	if r.tool == "ExitPlanMode" {
		v.UpdatedInput = json.RawMessage(r.input.Raw) // claude ignores a bare allow here
	} else if decision == wire.AllowAlways {
		v.UpdatedPermissions = r.sessionRules()
	}
	return v
}

// sessionRules are claude's own suggestions, kept out of the user's files and
// without a change of mode, or failing a rule among them, one for this very call.
func (r *request) sessionRules() (updates []map[string]any) {
	hasRule := false
	for _, suggestion := range gjson.GetBytes(r.Payload, "permission_suggestions").Array() {
		update, _ := suggestion.Value().(map[string]any)
		// Claude copies a command's glob into the rule, where it matches any text at all.
		if strings.Contains(r.input.Get("command").Str, "*") && strings.Contains(suggestion.Get("rules").Raw, "*") {
			continue
		}
		if kind := update["type"]; kind == "addRules" || kind == "addDirectories" {
			update["destination"], hasRule = "session", hasRule || kind == "addRules"
			updates = append(updates, update)
		}
	}
	tool, content, patternMarks := r.tool, r.input.Get("command").Str, "*"
	if path := r.input.Get("file_path").Str; (tool == "Write" || tool == "Edit") && strings.HasPrefix(path, "/") {
		tool, content, patternMarks = "Edit", "/"+path, `*?[\`
	} else if tool != "Bash" {
		return updates
	}
	if hasRule || content == "" || strings.ContainsAny(content, patternMarks) {
		return updates
	}
	rule := map[string]string{"toolName": tool, "ruleContent": content}
	return append(updates, map[string]any{"type": "addRules", "behavior": "allow", "destination": "session", "rules": []any{rule}})
}

// scopeOf writes updates as claude's settings do.
func scopeOf(updates []map[string]any) string {
	encoded, _ := json.Marshal(updates) // JSON that has been read, and text
	var scope []string
	for _, update := range gjson.ParseBytes(encoded).Array() {
		for _, rule := range update.Get("rules").Array() {
			scope = append(scope, strings.TrimSuffix(rule.Get("toolName").Str+"("+rule.Get("ruleContent").Str+")", "()"))
		}
		for _, dir := range update.Get("directories").Array() {
			scope = append(scope, "reading all under "+dir.Str)
		}
	}
	return cmp.Or(strings.Join(scope, ", "), "this call only")
}

func (r *request) answered(answers [][]string) (verdict, error) {
	var input map[string]any
	if err := json.Unmarshal([]byte(r.input.Raw), &input); err != nil {
		return verdict{}, err
	}
	byQuestion := map[string]string{}
	for i, question := range r.input.Get("questions").Array() {
		byQuestion[question.Get("question").Str] = strings.Join(answers[i], ", ")
	}
	input["answers"] = byQuestion
	updated, err := json.Marshal(input)
	return verdict{Behavior: "allow", UpdatedInput: updated}, err
}
