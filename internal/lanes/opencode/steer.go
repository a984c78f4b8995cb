package opencode

import (
	"context"
	"fmt"
	"strings"
	"time"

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
	if atHome(pane) || w.picking.Load() {
		return "", lanes.ErrNoConversation
	}
	label, _ := shownAgent(pane)
	if last := w.agent.Load(); label == "" && last != nil {
		label = *last
	}
	return "oc-" + uuid.NewString(), w.inConversation(func(c *conversation) error { return c.turn(ctx, label, message) })
}

// Interject implements lanes.Interjector.
func (a Agent) Interject(ctx context.Context, pane *lanes.Pane, prompt string) (taken bool, err error) {
	// A turn can take this long to show anywhere.
	const startLag = 3 * time.Second
	ctx, cancel := context.WithTimeout(ctx, headerTimeout)
	defer cancel()
	busy := a.Read(pane).Busy
	var pinned *conversation
	if server, ok := serverOf(pane); ok && !atHome(pane) {
		statuses, _ := server.get(ctx, "/session/status")
		running := statuses.Get(`@values.#(type!="idle")`).Exists()
		busy = busy || running
		pinned, _ = server.conversation(pane.Pin)
		// The pin is not to be trusted if another conversation is the one that runs.
		if pinned != nil && (!statuses.IsObject() || running && !statuses.Get(pinned.id).Exists()) {
			pinned = nil
		}
	}
	switch {
	case pinned == nil && busy:
		return false, lanes.ErrMidTurn
	case pinned == nil, !busy && time.Since(pane.SentAt) > startLag:
		return false, nil
	}
	label, _ := shownAgent(pane)
	if err := pinned.turn(ctx, label, prompt); err != nil {
		return false, fmt.Errorf("the agent has not shown that it took the text, and may yet do so: %w", err)
	}
	return true, nil
}

func (c *conversation) turn(ctx context.Context, label, message string) error {
	agent, err := c.agentNamed(ctx, label)
	if err != nil {
		return err
	}
	return c.prompt(ctx, agent, message)
}

// agentNamed returns the agent that the composer's label stands for. A turn that
// named none would run as build, and so lift Plan mode.
func (c *conversation) agentNamed(ctx context.Context, label string) (string, error) {
	switch label {
	case "":
		info, err := c.get(ctx, "")
		return info.Get("agent").Str, err
	case "Build", "Plan":
		return strings.ToLower(label), nil
	}
	agents, err := c.server.get(ctx, "/agent")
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

// Interrupt implements lanes.Steerer. An open ask stays open.
func (w *watcher) Interrupt(ctx context.Context) error {
	return w.inConversation(func(c *conversation) error { return c.abort(ctx) })
}

// Decide implements lanes.Steerer.
func (w *watcher) Decide(ctx context.Context, id string, decision wire.Decision) error {
	return w.inConversation(func(c *conversation) error { return c.reply(ctx, id, responses[decision]) })
}
