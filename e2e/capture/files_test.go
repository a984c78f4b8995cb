//go:build fixtures

package capture

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shed-ext-rc/e2e/rig"
)

// save writes testdata/<tree>/<agent>/<name>.
func (s *session) save(tree, name, text string) {
	s.t.Helper()
	dir := filepath.Join(rig.ModuleRoot(s.t), "testdata", tree, s.agent)
	s.check(os.MkdirAll(dir, 0o755))
	s.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
}

// anonymize removes what is particular to this run and this machine.
func (s *session) anonymize(text string) string {
	s.t.Helper()
	host, err := os.Hostname()
	s.check(err)
	if rest, untitled := strings.CutPrefix(text, host+"\n"); untitled {
		text = "host\n" + rest // A pane's title until its program sets one.
	}
	kernel, err := exec.Command("uname", "-sr").Output()
	s.check(err)
	home, world := s.world.Home, filepath.Dir(s.world.Home)
	text = strings.NewReplacer(
		home, "/home/user",
		home[1:], "home/user", // Opencode drops the first slash in places.
		strings.ReplaceAll(home, "/", "-"), "-home-user", // Claude's directory names.
		world+"/", "/",
		rig.ModuleRoot(s.t), "/opt",
		strings.TrimSpace(string(kernel)), "Linux 6.1.0",
	).Replace(text)
	if run := filepath.Base(filepath.Dir(world)); strings.Contains(text, run) {
		s.t.Fatalf("a path through %s is left in:\n%s", run, text)
	}
	return text
}

// recordFile returns a reader of the one file below Home that matches the
// pattern. It reads as empty until the file exists.
func (s *session) recordFile(pattern string) func() string {
	return func() string {
		paths, err := filepath.Glob(filepath.Join(s.world.Home, pattern))
		s.check(err)
		if len(paths) == 0 {
			return ""
		}
		text, err := os.ReadFile(paths[0])
		s.check(err)
		return string(text)
	}
}

// saveRecord writes the complete lines of a record, without its boilerplate.
func (s *session) saveRecord(name, record string) {
	s.t.Helper()
	var kept strings.Builder
	for line := range strings.Lines(s.anonymize(record)) {
		if strings.HasSuffix(line, "\n") {
			kept.WriteString(cutBoilerplate(line))
		}
	}
	s.save("records", name, kept.String())
}

func (s *session) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}
