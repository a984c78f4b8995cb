package lanes

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"shed-ext-rc/internal/proc"
)

// Folder returns where the pane's agent keeps its files: at the variable key, or
// else at name in the home directory. key and HOME must be among its Settings.
func (p *Pane) Folder(key, name string) string {
	dir := p.Env[key]
	// A shell's start-up files may have set it for the agent alone.
	for _, pid := range proc.Tree(p.PID) {
		if own := proc.Getenv(pid, key); own != "" {
			dir = own
			break
		}
	}
	return folder(dir, filepath.Join(cmp.Or(p.Env["HOME"], os.Getenv("HOME")), name), p.Workdir)
}

// Folder is Pane.Folder for an agent that has yet to start.
func (r Request) Folder(key, name string) string {
	return folder(r.Getenv(key), filepath.Join(r.Home, name), r.Workdir)
}

func folder(set, usual, workdir string) string {
	if dir := cmp.Or(set, usual); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(workdir, set)
}

// RealHome is the home directory as an agent sees it, without symlinks.
func (r Request) RealHome() string { return withoutSymlinks(r.Home) }

// InHome reports whether the working directory is the home directory, as it is by
// default. Trust in that reaches much further than in a project.
func (r Request) InHome() bool { return r.Workdir == r.RealHome() }

// RealWorkdir is the working directory as an agent sees it, without symlinks.
func (p *Pane) RealWorkdir() string { return withoutSymlinks(p.Workdir) }

func withoutSymlinks(dir string) string {
	resolved, _ := filepath.EvalSymlinks(dir)
	return cmp.Or(resolved, dir)
}

// Below returns the paths in dir, in order. One that cannot be read is empty.
func Below(dir string) []string {
	entries, _ := os.ReadDir(dir)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}

// Sole returns the one path that fits, or nothing if there are more.
func Sole(paths []string, fits func(path string) bool) string {
	if paths = slices.DeleteFunc(paths, func(path string) bool { return !fits(path) }); len(paths) == 1 {
		return paths[0]
	}
	return ""
}
