package opencode

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// inConversation runs a write, which can reach the pinned conversation and no other.
func (w *watcher) inConversation(write func(*conversation) error) error {
	if pinned := w.pinned.Load(); pinned != nil {
		return write(pinned)
	}
	return lanes.ErrNoConversation
}

// Turn implements lanes.Steerer.
func (w *watcher) Turn(ctx context.Context, pane *lanes.Pane, message string) (string, error) {
	if atHome(pane) {
		return "", lanes.ErrNoConversation
	}
	return "oc-" + uuid.NewString(), w.inConversation(func(c *conversation) error {
		agent, err := w.agentFor(ctx, c, pane)
		if err != nil {
			return err
		}
		return c.prompt(ctx, agent, message)
	})
}

// agentFor returns the agent that the person has chosen. A turn that named none
// would run as build, and so lift Plan mode.
func (w *watcher) agentFor(ctx context.Context, c *conversation, pane *lanes.Pane) (string, error) {
	label, _ := shownAgent(pane)
	if last := w.agent.Load(); label == "" && last != nil {
		label = *last
	}
	switch label {
	case "":
		info, err := c.get(ctx, "")
		return info.Get("agent").Str, err
	case "Build", "Plan":
		return strings.ToLower(label), nil
	}
	agents, err := w.server.get(ctx, "/agent")
	if err != nil {
		return "", err
	}
	for _, name := range agents.Get("#.name").Array() {
		if strings.EqualFold(name.Str, label) {
			return name.Str, nil
		}
	}
	return "", fmt.Errorf("the composer shows the agent %q, which the server does not list", label)
}

// Interrupt implements lanes.Steerer. An abort leaves an open approval on the
// screen, in the composer's place, so that is refused too.
func (w *watcher) Interrupt(ctx context.Context) error {
	return w.inConversation(func(c *conversation) error {
		asks := w.asks.Load()
		if err := c.abort(ctx); err != nil || asks == nil {
			return err
		}
		for _, ask := range *asks {
			if ask.Tool != nil {
				_ = c.reply(ctx, ask.ID, responses[wire.Deny]) // one refusal may take the rest along
			}
		}
		return nil
	})
}

// Decide implements lanes.Steerer.
func (w *watcher) Decide(ctx context.Context, id string, decision wire.Decision) error {
	return w.inConversation(func(c *conversation) error { return c.reply(ctx, id, responses[decision]) })
}
