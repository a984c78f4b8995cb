package rc

import "shed-ext-rc/internal/wire"

// features are the tokens by which a client learns what it may ask for.
var features = []string{
	"generic-perm", "plan-stdin", "prompt-b64", "serve", "activity", "messages", "contract-v2",
	"kickoff-status", "serve-stop", "send", "replies", "questions", "screen", "epoch", "openapi", "notify", "diagnosis",
	"always",
}

// Capabilities says what this binary can do on this machine.
func (m *Machine) Capabilities() *wire.Capabilities {
	c := &wire.Capabilities{
		Version: wire.ProtocolVersion, Kinds: KindNames(), Features: features,
		Agents: map[string]wire.Agent{}, KindFeatures: map[string]wire.KindFeatures{},
	}
	installed := m.Programs.Survey(agentExecutables())
	for _, program := range agentPrograms() {
		c.Agents[program.Name] = installed[program.Executable]
	}
	for _, kind := range kinds {
		if kind.Feed != "" {
			c.KindFeatures[kind.Name] = wire.KindFeatures{
				PostInput: kind.Typed, Approvals: kind.Approvals, Input: kind.Input, Feed: kind.Feed,
				Watch: kind.Feed == wire.FeedMessages, Interrupt: kind.Input == wire.InputTurn, Attach: wire.AttachTmux,
			}
		}
	}
	return c
}
