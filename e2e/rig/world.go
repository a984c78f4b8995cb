package rig

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/e2e/model"
)

// A World is one user's account on an otherwise empty machine. It ends with
// the test that made it.
type World struct {
	// Home is the world's HOME. No symlink leads to it.
	Home string
	// HubAddr is the world's SHED_RC_HUB_ADDR, as 127.0.0.1:port.
	HubAddr string
	// Model is what the agents talk to. It is nil without WithAgents.
	Model *model.Server
	// Client calls the world's hub.
	Client

	tb   testing.TB
	root string
	env  map[string]string
	// bareEnv is the environment before any profile or test adds to it.
	bareEnv map[string]string
	profile []string
}

// An Option furnishes a new world.
type Option func(*World)

var worldCount atomic.Int64

// New makes a world. Its environment has no locale and nothing of the caller's.
func New(tb testing.TB, options ...Option) *World {
	tb.Helper()
	requireMain(tb)
	path, err := systemPath()
	check(tb, err)

	w := &World{tb: tb, HubAddr: FreeAddr(tb)}
	api, err := hubAPI()
	check(tb, err)
	w.Client = Client{tb: tb, base: "http://" + w.HubAddr, api: api}
	w.root = filepath.Join(runDir, strconv.FormatInt(worldCount.Add(1), 10))
	tb.Cleanup(w.end)
	w.Home = w.mkdir(w.root, "home")
	w.bareEnv = map[string]string{
		"HOME":             w.Home,
		"PATH":             path,
		"SHELL":            "/bin/bash",
		"TMPDIR":           w.mkdir(w.root, "tmp"), // Codex objects to a HOME inside TMPDIR.
		"TMUX_TMPDIR":      w.mkdir(w.root, "tmux"),
		"SHED_RC_HUB_ADDR": w.HubAddr,
		"GORACE":           "atexit_sleep_ms=0 log_path=" + w.raceLogPrefix(),
	}
	w.env = maps.Clone(w.bareEnv)
	w.export("PATH", w.mkdir(w.binDir())+":"+path)
	for _, option := range options {
		option(w)
	}
	return w
}

// Env returns the environment of the world's commands, as NAME=value.
func (w *World) Env() []string { return environ(w.env) }

// Setenv sets a variable for later commands. Those run through SSH do not get
// it, and neither does a tmux server that is already running.
func (w *World) Setenv(name, value string) { w.env[name] = value }

// export is Setenv for login shells too.
func (w *World) export(name, value string) {
	w.tb.Helper()
	w.Setenv(name, value)
	w.profile = append(w.profile, "export "+name+"="+shellescape.Quote(value)+"\n")
	w.WriteFile(".bash_profile", strings.Join(w.profile, ""))
}

// Install puts the program at path on the world's PATH, and its login PATH,
// under the given name.
func (w *World) Install(name, path string) {
	w.tb.Helper()
	link := filepath.Join(w.binDir(), name)
	check(w.tb, os.RemoveAll(link))
	check(w.tb, os.Symlink(path, link))
}

// Dir makes a directory below Home and returns its path.
func (w *World) Dir(name string) string {
	w.tb.Helper()
	return w.mkdir(w.Home, name)
}

// GitDir is Dir with a new, empty git repository in it.
func (w *World) GitDir(name string) string {
	w.tb.Helper()
	dir := w.Dir(name)
	w.mustRun("", "git", "init", "--quiet", "--initial-branch=main", dir)
	return dir
}

// WriteFile writes a file, making its directory, and returns its path. A
// relative name is below Home. Text that starts with "#!" is made executable.
func (w *World) WriteFile(name, text string) string {
	w.tb.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.Home, name)
	}
	w.mkdir(filepath.Dir(name))
	mode := os.FileMode(0o600)
	if strings.HasPrefix(text, "#!") {
		mode = 0o700
		// A child forked while the file is open would make it "busy" to exec.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
	}
	check(w.tb, os.WriteFile(name, []byte(text), mode))
	return name
}

func (w *World) binDir() string { return filepath.Join(w.root, "bin") }

func (w *World) mkdir(elements ...string) string {
	w.tb.Helper()
	dir := filepath.Join(elements...)
	check(w.tb, os.MkdirAll(dir, 0o700))
	return dir
}

func environ(vars map[string]string) []string {
	settings := make([]string, 0, len(vars))
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		settings = append(settings, name+"="+vars[name])
	}
	return settings
}
