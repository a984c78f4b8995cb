package rc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/version"
)

// Finding is one line of a check-up.
type Finding struct {
	Subject string `json:"subject"`
	Level   string `json:"level"`
	Detail  string `json:"detail"`
}

// The values of Finding.Level. Only a fault keeps sessions from being used.
const (
	Fine    = "ok"
	Warning = "warning"
	Fault   = "fault"
)

// finding is err at the level, or without an error, fine.
func finding(subject, fine, level string, err error) Finding {
	if err != nil {
		return Finding{subject, level, err.Error()}
	}
	return Finding{subject, Fine, fine}
}

// Checkup examines all that sessions on this machine depend on. It starts the
// hub if need be.
func (m *Machine) Checkup(ctx context.Context) []Finding {
	findings := append([]Finding{m.checkTmux(ctx)}, m.checkAgents(ctx)...)
	return append(findings, m.checkHub(ctx), m.checkNotify())
}

func (m *Machine) checkTmux(ctx context.Context) Finding {
	client, err := m.Tmux()
	if err != nil {
		return finding("tmux", "", Fault, err)
	}
	release, err := client.Version(ctx)
	slugs, listErr := client.Slugs(ctx)
	if err = errors.Join(err, client.CheckVersion(ctx)); err == nil {
		err = listErr
	}
	return finding("tmux", fmt.Sprintf("%s; sessions: %d", release, len(slugs)), Fault, err)
}

func (m *Machine) checkAgents(ctx context.Context) (findings []Finding) {
	m.Programs.Probe(ctx, agentExecutables(), io.Discard) // however long the versions take
	agents := m.Capabilities().Agents
	for _, program := range agentPrograms() {
		found := Finding{program.Name, Fine, agents[program.Name].Version + ", as tested"}
		switch agent := agents[program.Name]; {
		case !agent.Installed:
			found.Detail = "not installed (" + program.Install + ")"
		case agent.Version == "":
			found.Level, found.Detail = Warning, "installed, but `"+program.Executable+" --version` gives no version"
		case program.Tested == "":
			found.Level, found.Detail = Warning, agent.Version+"; no release has been tested"
		case agent.Version != program.Tested:
			found.Level, found.Detail = Warning, agent.Version+"; tested with "+program.Tested
		}
		findings = append(findings, found)
	}
	if !slices.ContainsFunc(agentPrograms(), func(program lanes.Program) bool { return agents[program.Name].Installed }) {
		findings = append(findings, Finding{"agents", Warning, "none is installed, so only --kind shell will start"})
	}
	for _, kind := range kinds {
		if agent, ok := kind.Agent.(lanes.Checker); ok && agents[kind.Agent.Program().Name].Installed {
			err := agent.Check(lanes.Request{Home: m.Home, StateDir: m.StateDir, Getenv: os.Getenv})
			findings = append(findings, finding(kind.Name+" settings", "nothing to change", Warning, err))
		}
	}
	return findings
}

func (m *Machine) checkHub(ctx context.Context) Finding {
	if err := m.EnsureHub(ctx); err != nil {
		return finding("hub", "", Fault, err)
	}
	health, err := m.Hub.Health(ctx)
	found := finding("hub", fmt.Sprintf("%s on %s, pid %d, watch mode %s", health.Version, m.Hub.Addr, health.PID, health.Watch), Fault, err)
	if err == nil && health.Version != version.Version {
		found.Level, found.Detail = Warning, found.Detail+"; this binary is "+version.Version+", and `serve --stop` makes way for it"
	}
	return found
}

func (m *Machine) checkNotify() Finding {
	path := m.NotifyPath()
	_, err := exec.LookPath(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Finding{"notices", Fine, "off: there is no " + path}
	}
	if err != nil {
		err = fmt.Errorf("%s is not executable; chmod +x it", path)
	}
	return finding("notices", "through "+path, Warning, err)
}
