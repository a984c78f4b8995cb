package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"shed-ext-rc/e2e/model"
)

// An Agent is a real coding agent, at the version pinned in e2e/agents, or for pi in pi.
type Agent struct {
	program   string
	configure func(s *model.Server, home string) (env []string, err error)
}

// The agents that a world can have. The two forms of codex exclude each other.
var (
	Codex         = Agent{"codex", (*model.Server).ConfigureCodex}
	CodexCodeMode = Agent{"codex", (*model.Server).ConfigureCodexCodeMode}
	Claude        = Agent{"claude", (*model.Server).ConfigureClaude}
	Opencode      = Agent{"opencode", (*model.Server).ConfigureOpencode}
	Pi            = Agent{"pi", (*model.Server).ConfigurePi}
)

// WithAgents installs agents in the world and points them at World.Model.
func WithAgents(agents ...Agent) Option {
	return func(w *World) {
		w.tb.Helper()
		node, err := findNode()
		check(w.tb, err)
		w.Install("node", node)

		server, err := model.Start()
		check(w.tb, err)
		w.tb.Cleanup(func() { check(w.tb, server.Close()) })
		w.Model = server
		for _, agent := range agents {
			w.installAgent(agent)
		}
	}
}

func (w *World) installAgent(agent Agent) {
	w.tb.Helper()
	path := filepath.Join(ModuleRoot(w.tb), "e2e", "agents", "node_modules", ".bin", agent.program)
	if agent.program == Pi.program {
		path = filepath.Join(ModuleRoot(w.tb), "pi", "node_modules", ".bin", agent.program)
		// The set-up puts this there if the system's is too old.
		if node, err := exec.LookPath(filepath.Join(ModuleRoot(w.tb), ".tools", "node", "bin", "node")); err == nil {
			w.Install("node", node)
		}
	}
	if _, err := os.Stat(path); err != nil {
		w.tb.Fatalf("%s is not installed: run make setup (%v)", agent.program, err)
	}
	w.Install(agent.program, path)
	env, err := agent.configure(w.Model, w.Home)
	check(w.tb, err)
	for _, setting := range env {
		name, value, _ := strings.Cut(setting, "=")
		w.export(name, value)
	}
}

// findNode asks node where it is, since a version manager's shim would not
// work under another HOME.
var findNode = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("node", "--print", "process.execPath").Output()
	if err != nil {
		return "", fmt.Errorf("node does not run: run make setup (%w)", err)
	}
	return strings.TrimSpace(string(out)), nil
})
