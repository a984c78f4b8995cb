package model

import (
	"encoding/json"
	"net/http"
	"strings"
)

// opencodeRequest is a call to OpenAI's Chat Completions API.
type opencodeRequest struct {
	Tools    []json.RawMessage `json:"tools"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

func (r *opencodeRequest) conversation(header http.Header) conversation {
	c := conversation{id: header.Get("X-Session-Affinity")}
	if len(r.Tools) == 0 {
		c.aside = title
	}
	for _, message := range r.Messages {
		switch message.Role {
		case "assistant":
			c.addModelOutput()
		case "tool":
			c.addToolResult()
		case "user":
			for _, part := range message.Content {
				if !strings.HasPrefix(strings.TrimSpace(part.Text), "<system-reminder>") {
					c.addPrompt(part.Text)
				}
			}
		}
	}
	return c
}

func (r *opencodeRequest) reply(out *eventStream) reply {
	return &opencodeReply{out: out, finishReason: "stop"}
}

type opencodeReply struct {
	out          *eventStream
	finishReason string
}

func (r *opencodeReply) reason(thought string) {
	r.chunk(object{"delta": object{"reasoning_content": thought}})
}

func (r *opencodeReply) write(text string) {
	r.chunk(object{"delta": object{"content": text}})
}

func (r *opencodeReply) call(s step) {
	name, arguments := opencodeTool(s)
	r.chunk(object{"delta": object{"tool_calls": []object{{
		"index": 0, "type": "function", "id": newID("call"),
		"function": object{"name": name, "arguments": arguments.String()},
	}}}})
	r.finishReason = "tool_calls"
}

func (r *opencodeReply) finish() {
	r.chunk(object{"delta": object{}, "finish_reason": r.finishReason})
	r.out.data("[DONE]")
}

func (r *opencodeReply) chunk(choice object) {
	choice["index"] = 0
	r.out.data(object{"choices": []object{choice}}.String())
}

func opencodeTool(s step) (name string, arguments object) {
	switch s.verb {
	case verbCall:
		return s.named()
	case verbPatch:
		return "write", object{"filePath": s.arg, "content": patchedLine + "\n"}
	case verbQuestion:
		return "question", object{"questions": []object{question()}}
	case verbSpawn:
		return "task", object{"description": "Scripted task", "prompt": s.arg, "subagent_type": "general"}
	default:
		return "bash", shellArguments(s)
	}
}
