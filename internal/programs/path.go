// Package programs finds agents and their versions. Over ssh the PATH is often
// bare, so the login shell's PATH counts as well.
package programs

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"shed-ext-rc/internal/proc"
)

// probeTimeout bounds a shell's start-up files, and an agent's --version.
const probeTimeout = 8 * time.Second

// Finder looks for programs on behalf of one caller.
type Finder struct {
	Home string
	// Path is the caller's PATH.
	Path string
	// Environ is given to shells and probes.
	Environ []string
	// Cache is the file in which Survey keeps what it learnt.
	Cache string
}

// Find returns a program's path, if it has one, and the environment to run it
// in: the caller's, and whatever else the login shell exports, as an agent's
// keys and helpers are usually set up there.
func (f *Finder) Find(ctx context.Context, name string) (program string, env map[string]string) {
	env = f.loginEnv(ctx)
	program, path := locate(name, f.Path, env["PATH"])
	maps.Copy(env, ParseEnv(f.Environ))
	env["PATH"] = path
	return program, env
}

// ParseEnv turns KEY=value pairs into a map.
func ParseEnv(pairs []string) map[string]string {
	env := make(map[string]string, len(pairs))
	for _, pair := range pairs {
		if key, value, _ := strings.Cut(pair, "="); key != "" {
			env[key] = value
		}
	}
	return env
}

// FindQuickly is Find for programs that need no PATH of their own, so that no
// login shell is run if the caller's will do.
func (f *Finder) FindQuickly(ctx context.Context, name string) string {
	program := look(name, f.Path)
	if program == "" {
		program, _ = f.Find(ctx, name)
	}
	return program
}

// KnownToInteractiveShell reports whether bash -i has the name, as a program,
// a function or an alias.
func (f *Finder) KnownToInteractiveShell(ctx context.Context, name string) bool {
	_, err := f.output(ctx, f.Path, "bash", "-ic", `command -v -- "$1"`, "bash", name)
	return err == nil
}

// locate returns the program, and the PATH that has it followed by the other.
func locate(name, callerPath, loginPath string) (program, path string) {
	if program := look(name, callerPath); program != "" {
		return program, extend(callerPath, loginPath)
	}
	return look(name, loginPath), extend(loginPath, callerPath)
}

func look(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if !filepath.IsAbs(dir) {
			continue
		}
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return file
		}
	}
	return ""
}

func extend(path, more string) string {
	dirs := filepath.SplitList(path)
	for _, dir := range filepath.SplitList(more) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}

func (f *Finder) loginEnv(ctx context.Context) map[string]string {
	// The outer NULs set the answer apart from whatever the profile prints.
	out, _ := f.output(ctx, f.Path, "bash", "-lc", `unset IFS; printf '\0'; for k in $(compgen -e); do printf '%s=%s\0' "$k" "${!k}"; done`)
	parts := strings.Split(out, "\x00")
	return ParseEnv(parts[1:max(1, len(parts)-1)])
}

// output runs a program apart from our terminal, which an interactive shell
// would otherwise take over.
func (f *Finder) output(ctx context.Context, path, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	if !filepath.IsAbs(name) {
		name = look(name, extend(path, "/bin:/usr/bin"))
	}
	cmd := proc.Group(ctx, syscall.SIGKILL, name, args...)
	cmd.Env = append(slices.Clone(f.Environ), "PATH="+path)
	cmd.WaitDelay = 100 * time.Millisecond // a profile may leave a daemon on our pipe
	out, err := cmd.Output()
	if cmd.ProcessState != nil && cmd.ProcessState.Success() {
		err = nil
	}
	return string(out), err
}
