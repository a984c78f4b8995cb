package model

import (
	"encoding/json"
	"strings"
)

// title is what the model names every conversation.
const title = "Scripted conversation"

// A conversation is a request reduced to what the script depends on. Agents
// send their whole history every time.
type conversation struct {
	id string
	// aside is the reply to a request that is no part of the conversation,
	// such as one for a title. Those quote the prompt but must not run it.
	aside   string
	prompts []string
	// answered counts the prompts that precede the model's latest output.
	answered int
	// resumed is set when the agent spoke last, to report a tool's result.
	resumed bool
}

func (c *conversation) addPrompt(text string) {
	if text = strings.TrimSpace(text); text != "" {
		c.prompts = append(c.prompts, text)
		c.resumed = false
	}
}

func (c *conversation) addModelOutput() { c.answered, c.resumed = len(c.prompts), false }

func (c *conversation) addToolResult() { c.resumed = true }

// next returns the step that the model owes.
func (c *conversation) next() step {
	switch {
	case c.aside != "":
		return say(c.aside)
	case c.resumed:
		return say("done")
	case c.answered == len(c.prompts):
		return say("ok")
	default:
		return parseScript(c.prompts[len(c.prompts)-1])
	}
}

// content is a message body, which each protocol allows to be a plain string
// or a list of typed blocks.
type content []block

type block struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}
