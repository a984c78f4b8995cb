package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pelletier/go-toml/v2"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// trust returns the override that trusts the working directory, and so lets codex
// write to it unasked. There is none for a home directory, unless it is a repository:
// there codex would ask, and save the answer.
func trust(r lanes.Request) []string {
	if distrusted(r) || r.InHome() && repositoryOf(r.Workdir) == "" {
		return nil
	}
	quoted, _ := json.Marshal(r.Workdir) // a JSON string is a TOML one too
	return []string{"-c", fmt.Sprintf(`projects={%s={trust_level="trusted"}}`, quoted)}
}

// distrusted reports whether the user has said no to the directory, or its repository.
func distrusted(r lanes.Request) bool {
	var config struct {
		Projects map[string]struct {
			Level string `toml:"trust_level"`
		} `toml:"projects"`
	}
	data, _ := os.ReadFile(filepath.Join(r.Folder("CODEX_HOME", ".codex"), "config.toml"))
	_ = toml.Unmarshal([]byte(text.WithoutBOM(string(data))), &config) // codex reports a broken one
	return cmp.Or(config.Projects[r.Workdir].Level, config.Projects[repositoryOf(r.Workdir)].Level) == "untrusted"
}

func repositoryOf(dir string) string {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}
