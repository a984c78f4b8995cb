package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// userConfig is what of config.toml bears on trust.
type userConfig struct {
	Sandbox  string `toml:"sandbox_mode"`
	Projects map[string]struct {
		Level string `toml:"trust_level"`
	} `toml:"projects"`
}

func readConfig(r lanes.Request) (config userConfig) {
	data, _ := os.ReadFile(filepath.Join(r.Folder("CODEX_HOME", ".codex"), "config.toml"))
	_ = toml.Unmarshal([]byte(text.WithoutBOM(string(data))), &config) // codex reports a broken one
	return config
}

// trust returns the overrides that answer codex's question whether to trust the
// working directory. Either answer lets it write there unasked, so in the home
// directory it gets none, or failing that is kept to reading.
func trust(r lanes.Request) (flags []string, distrusted bool) {
	config, inHome := readConfig(r), r.InHome()
	top, main := repositoryOf(r.Workdir)
	level := cmp.Or(config.Projects[r.Workdir].Level, config.Projects[top].Level, config.Projects[main].Level)
	if inHome && top == "" && level == "" {
		return nil, false // it does not ask outside a repository
	}
	if distrusted = level == "untrusted"; !distrusted {
		quoted, _ := json.Marshal(r.Workdir) // a JSON string is a TOML one too
		flags = []string{"-c", fmt.Sprintf(`projects={%s={trust_level="trusted"}}`, quoted)}
	}
	if inHome && level != "trusted" && config.Sandbox == "" && posture(r.Mode) == nil {
		flags = append(flags, "-c", `sandbox_mode="read-only"`)
	}
	return flags, distrusted
}

// repositoryOf returns the top of the checkout that holds dir, and if that is a
// linked worktree, the top of the main one.
func repositoryOf(dir string) (top, main string) {
	for top = dir; !exists(filepath.Join(top, ".git")); top = filepath.Dir(top) {
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
	link, _ := os.ReadFile(filepath.Join(top, ".git"))
	if main, _, _ = strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/"); !filepath.IsAbs(main) {
		main = filepath.Join(top, main)
	}
	return top, main
}
