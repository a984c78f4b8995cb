package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const barePath = "/usr/bin:/bin"

var (
	neededTools   = []string{"tmux", "git"}
	unwantedTools = []string{productName, "codex", "claude", "opencode", "cursor-agent"}
)

// systemPath is the PATH that worlds start from: barePath if that has the caller's
// choice of the needed tools and no unwanted one, or else a directory of links that does.
var systemPath = sync.OnceValues(func() (string, error) {
	present := func(name string) bool { return lookPath(barePath, name) != "" }
	missing := func(name string) bool {
		chosen, err := findTool(name)
		return err != nil || chosen != lookPath(barePath, name)
	}
	if !slices.ContainsFunc(unwantedTools, present) && !slices.ContainsFunc(neededTools, missing) {
		return barePath, nil
	}
	dir := filepath.Join(runDir, "system")
	return dir, linkSystemTools(dir)
})

func linkSystemTools(dir string) error {
	var tools []string
	for _, name := range neededTools {
		path, err := findTool(name)
		if err != nil {
			return err
		}
		tools = append(tools, path)
	}
	for _, bin := range filepath.SplitList(barePath) {
		paths, _ := filepath.Glob(bin + "/*") // Fails only on a bad pattern.
		tools = append(tools, paths...)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	for _, path := range tools {
		name := filepath.Base(path)
		if slices.Contains(unwantedTools, name) {
			continue
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// findTool locates a program for the person running the tests.
func findTool(name string) (string, error) {
	if path := lookPath(os.Getenv("PATH")+":/usr/sbin", name); path != "" {
		return path, nil
	}
	return "", fmt.Errorf("%s is not installed: run make setup", name)
}

// lookPath is exec.LookPath with a PATH of our choice. It returns "" on a miss.
func lookPath(path, name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, dir := range filepath.SplitList(path) {
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found
		}
	}
	return ""
}
