package model

import (
	"encoding/json"
	"net/http"
	"regexp"
)

// claudeRequest is a call to Anthropic's Messages API.
type claudeRequest struct {
	Model    string            `json:"model"`
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

// claudeContext matches what claude itself says in the user's name.
var claudeContext = regexp.MustCompile(
	`^\s*(\[Request interrupted by user|<(system-reminder|task-notification|command-name|local-command-\w+)>)`)

// claudeQueued matches a prompt that was sent during a tool call, in the words
// that claude puts around it.
var claudeQueued = regexp.MustCompile(
	`(?s)The user sent a new message while you were working:\n(.*)\n\nThis is how Claude Code surfaces`)

func (r *claudeRequest) conversation(header http.Header) conversation {
	c := conversation{id: header.Get("X-Claude-Code-Session-Id")}
	if len(r.Tools) == 0 {
		c.aside = title
	}
	for _, message := range r.Messages {
		for _, b := range message.Content {
			switch queued := claudeQueued.FindStringSubmatch(b.Text); {
			case message.Role == "assistant":
				c.addModelOutput()
			case queued != nil:
				c.addPrompt(queued[1])
			case b.Type == "tool_result":
				c.addToolResult()
			case message.Role == "user" && !claudeContext.MatchString(b.Text):
				c.addPrompt(b.Text)
			}
		}
	}
	return c
}

func (r *claudeRequest) reply(out *eventStream) reply {
	out.event("message_start", object{"message": object{
		"type": "message", "id": newID("msg"), "role": "assistant", "model": r.Model,
		"content": []object{}, "usage": object{"input_tokens": 1, "output_tokens": 1},
	}})
	return &claudeReply{out: out, stopReason: "end_turn"}
}

type claudeReply struct {
	out        *eventStream
	index      int // Of the current block.
	writing    bool
	stopReason string
}

func (r *claudeReply) reason(thought string) {
	r.open(object{"type": "thinking", "thinking": "", "signature": ""})
	r.delta(object{"type": "thinking_delta", "thinking": thought})
	r.delta(object{"type": "signature_delta", "signature": "unsigned"})
	r.close()
}

func (r *claudeReply) write(text string) {
	if !r.writing {
		r.writing = true
		r.open(object{"type": "text", "text": ""})
	}
	r.delta(object{"type": "text_delta", "text": text})
}

func (r *claudeReply) call(s step) {
	name, input := claudeTool(s)
	r.open(object{"type": "tool_use", "id": newID("toolu"), "name": name, "input": object{}})
	r.delta(object{"type": "input_json_delta", "partial_json": input.String()})
	r.close()
	r.stopReason = "tool_use"
}

func (r *claudeReply) finish() {
	if r.writing {
		r.close()
	}
	r.out.event("message_delta", object{"delta": object{"stop_reason": r.stopReason}, "usage": object{"output_tokens": 1}})
	r.out.event("message_stop", object{})
}

func (r *claudeReply) open(block object) {
	r.out.event("content_block_start", object{"index": r.index, "content_block": block})
}

func (r *claudeReply) delta(delta object) {
	r.out.event("content_block_delta", object{"index": r.index, "delta": delta})
}

func (r *claudeReply) close() {
	r.out.event("content_block_stop", object{"index": r.index})
	r.index++
}

func claudeTool(s step) (name string, input object) {
	switch s.verb {
	case verbCall:
		return s.named()
	case verbPatch:
		return "Write", object{"file_path": s.arg, "content": patchedLine + "\n"}
	case verbQuestion:
		q := question()
		q["multiSelect"] = false
		return "AskUserQuestion", object{"questions": []object{q}}
	case verbSpawn:
		return "Agent", object{"description": "Scripted task", "prompt": s.arg, "subagent_type": "general-purpose"}
	default:
		return "Bash", shellArguments(s)
	}
}
