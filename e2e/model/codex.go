package model

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// codexRequest is a call to OpenAI's Responses API.
type codexRequest struct {
	Model    string `json:"model"`
	ThreadID string `json:"prompt_cache_key"`
	Input    []struct {
		Type    string  `json:"type"`
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"input"`
	Text struct {
		Format object `json:"format"`
	} `json:"text"`
}

// codexContext matches what codex itself says in the user's name.
var codexContext = regexp.MustCompile(
	`^\s*(# AGENTS\.md instructions|<(environment_context|turn_aborted|subagent_notification|user_shell_command|skill)>)`)

func (r *codexRequest) conversation(http.Header) conversation {
	c := conversation{id: r.ThreadID}
	if r.Text.Format != nil {
		c.aside = object{"title": title}.String()
	}
	for _, item := range r.Input {
		switch {
		case item.Role == "user":
			for _, part := range item.Content {
				if !codexContext.MatchString(part.Text) {
					c.addPrompt(part.Text)
				}
			}
		case item.Role == "assistant", strings.HasSuffix(item.Type, "_call"):
			c.addModelOutput()
		case strings.HasSuffix(item.Type, "_call_output"):
			c.addToolResult()
		}
	}
	return c
}

func (r *codexRequest) reply(out *eventStream) reply {
	id := newID("resp")
	out.event("response.created", object{"response": object{"id": id}})
	return &codexReply{out: out, id: id, codeMode: r.Model == codexCodeModeModel}
}

type codexReply struct {
	out       *eventStream
	id        string
	codeMode  bool
	messageID string
	text      strings.Builder
}

func (r *codexReply) reason(thought string) {
	r.item(object{"type": "reasoning", "id": newID("rs"), "summary": []object{{"type": "summary_text", "text": thought}}})
}

func (r *codexReply) write(text string) {
	if r.messageID == "" {
		r.messageID = newID("msg")
		r.out.event("response.output_item.added", object{"item": r.message()})
	}
	r.text.WriteString(text)
	r.out.event("response.output_text.delta", object{"item_id": r.messageID, "delta": text})
}

func (r *codexReply) call(s step) {
	item := object{"type": "function_call", "id": newID("fc"), "call_id": newID("call")}
	switch {
	case s.verb == verbQuestion:
		q := question()
		q["id"] = "colour"
		item["namespace"], item["name"] = "message_user", "request_user_input"
		item["arguments"] = object{"questions": []object{q}}.String()
	case s.verb == verbSpawn:
		item["namespace"], item["name"] = "multi_agent_v1", "spawn_agent"
		item["arguments"] = object{"message": s.arg}.String()
	case s.verb == verbCall:
		name, arguments := s.named()
		item["name"], item["arguments"] = name, arguments.String()
	case r.codeMode:
		item["type"], item["name"] = "custom_tool_call", "exec"
		item["input"] = fmt.Sprintf("text((await tools.exec_command(%s)).output);", codexCommand(s))
	default:
		item["name"], item["arguments"] = "exec_command", codexCommand(s).String()
	}
	r.item(item)
}

func (r *codexReply) finish() {
	if r.messageID != "" {
		r.item(r.message())
	}
	usage := object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
	r.out.event("response.completed", object{"response": object{"id": r.id, "usage": usage}})
}

func (r *codexReply) message() object {
	return object{
		"type": "message", "id": r.messageID, "role": "assistant",
		"content": []object{{"type": "output_text", "text": r.text.String()}},
	}
}

func (r *codexReply) item(item object) {
	r.out.event("response.output_item.done", object{"item": item})
}

// codexCommand returns the arguments of exec_command.
func codexCommand(s step) object {
	// Left to its default, codex stops waiting for a command after 10 s.
	arguments := object{"cmd": s.arg, "yield_time_ms": 30_000}
	if s.verb == verbAsk {
		arguments["sandbox_permissions"] = "require_escalated"
		arguments["justification"] = "The script asks for approval."
	}
	if s.verb == verbPatch {
		arguments["cmd"] = fmt.Sprintf(
			"apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: %s\n+%s\n*** End Patch\nPATCH", s.arg, patchedLine)
	}
	return arguments
}
