// Package rc is the one-shot layer: it creates, reads, prompts and kills the
// rc-<slug> tmux sessions. It keeps nothing between calls, as tmux is the only
// store. The hub reads and prompts sessions through the same code.
package rc

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shed-ext-rc/internal/hubclient"
	"shed-ext-rc/internal/programs"
	"shed-ext-rc/internal/tmux"
)

// Machine is the calling user's view of this machine.
type Machine struct {
	Home string
	// StateDir holds the hub's log, locks, caches and undelivered prompts.
	StateDir string
	Hub      *hubclient.Client
	Programs *programs.Finder
	// Warn reports what went wrong without failing the call.
	Warn func(format string, args ...any)
	// Tmux finds tmux when it is first needed.
	Tmux func() (*tmux.Client, error)

	// environ is the caller's environment, less what must not be handed on.
	environ []string
}

// Open reads the process's environment.
func Open(warn func(format string, args ...any)) (*Machine, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, Errorf(ErrInvalid, "HOME is not set; set it to your home directory")
	}
	addr, err := hubclient.ParseAddr(os.Getenv(hubclient.AddrKey))
	if err != nil {
		warn("%v", err)
	}
	m := &Machine{Home: home, StateDir: filepath.Join(home, ".shed-rc-hub"), Hub: hubclient.New(addr), Warn: warn}
	markers := agentMarkers()
	m.environ = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		// $TMUX would select the caller's own server rather than the default one.
		return strings.HasPrefix(key, keyPrefix) || key == "TMUX" || key == "TMUX_PANE" || slices.Contains(markers, key)
	})
	m.Programs = &programs.Finder{Home: home, Path: os.Getenv("PATH"), Environ: m.environ, Cache: filepath.Join(m.StateDir, "programs.json")}
	m.Tmux = sync.OnceValues(m.findTmux)
	return m, nil
}

func agentMarkers() []string {
	var markers []string
	for _, kind := range kinds {
		markers = append(markers, kind.Agent.Program().Markers...)
	}
	slices.Sort(markers)
	return slices.Compact(markers)
}

func (m *Machine) findTmux() (*tmux.Client, error) {
	path := m.Programs.FindQuickly(context.Background(), "tmux")
	if path == "" {
		return nil, errors.New("tmux is not installed; install tmux 3.2 or later (apt install tmux, or brew install tmux)")
	}
	keys := slices.Clone(metadataKeys)
	for _, kind := range kinds {
		keys = append(keys, kind.Agent.Program().Settings...)
	}
	slices.Sort(keys)
	return &tmux.Client{Path: path, Environ: m.environ, Keys: slices.Compact(keys), WantsHistory: func(name string) bool {
		kind, _ := kindNamed(name)
		return kind.HasURL || name == ""
	}}, nil
}

// LogPath is where the hub writes its log.
func (m *Machine) LogPath() string { return filepath.Join(m.StateDir, "hub.log") }

// NotifyPath is the program that the hub runs when a session needs a person.
func (m *Machine) NotifyPath() string { return filepath.Join(m.Home, ".config", "shed-rc", "notify") }

// EnsureHub starts the hub unless it is running.
func (m *Machine) EnsureHub(ctx context.Context) error {
	environ := slices.Clone(m.environ)
	for _, pair := range os.Environ() {
		if strings.HasPrefix(pair, keyPrefix+"HUB_") {
			environ = append(environ, pair)
		}
	}
	return m.Hub.Ensure(ctx, environ, m.LogPath())
}
