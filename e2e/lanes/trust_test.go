package lanes

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestCodexIsNotLetLooseInHome(t *testing.T) {
	eachUnstarted(t, []kind{codex, codexLive}, func(s *session) {
		writes := func(slug, dir string) bool {
			s.dir = dir
			s.Create(s.kind.name, slug, "--workdir", dir)
			s.Must("send", slug, "RUN:touch .bashrc", "--wait")
			s.Must("kill", slug)
			return s.made(".bashrc")
		}
		equal(s.t, "written in home", writes("a", s.Home), false)
		equal(s.t, "written in a project", writes("b", s.Dir("plain")), true)
		equal(s.t, "written in a home that is a repository", writes("c", s.GitDir(".")), false)
	})
}

func TestCodexKeepsToTheUsersDistrust(t *testing.T) {
	t.Parallel()
	s := unstarted(t, codex)
	path := s.Home + "/.codex/config.toml"
	distrust := fmt.Sprintf("\n[projects.%q]\ntrust_level = \"untrusted\"\n", s.dir)
	s.WriteFile(path, read(path)+distrust)
	const addWorktree = "cd project && git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a && git worktree add -q ../linked"
	exits(t, s.Exec("", "sh", "-c", addWorktree), 0, "")
	s.Must("create", "--kind", "codex", "--slug", s.slug, "--workdir", s.Dir("linked/sub"))
	s.becomes(wire.Ready)
	equal(t, "overridden", strings.Contains(s.variable("pane_start_command"), "trust_level"), false)
	equal(t, "still distrusted", strings.Contains(read(path), distrust), true)
}

func TestClaudeTrustsHomeForOneSession(t *testing.T) {
	t.Parallel()
	s := unstarted(t, claudeLive)
	s.dir = s.Home
	link := filepath.Join(s.Dir("links"), "home")
	if err := os.Symlink(s.Home, link); err != nil {
		t.Fatal(err)
	}
	s.Must("create", "--kind", s.kind.name, "--slug", s.slug, "--permission-mode", s.kind.mode)
	s.becomes(wire.Ready)
	s.ask("file")
	s.Must("approve", s.slug)
	s.awaitFile("file")
	equal(t, "waited for, by a link", s.Create(s.kind.name, "b", "--workdir", link).State, wire.Ready)

	s.claudeByHand("below", s.Dir("Downloads/unpacked")).becomes(wire.NeedsTrust)
}

func TestAHomeThatIsAlreadyTrusted(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.WithAgents(rig.Claude))
	const warning = "trusts your home folder"
	equal(t, "a warning at first", strings.Contains(w.Must("doctor"), warning), false)
	config := filepath.Join(w.Home, ".claude.json")
	w.WriteFile(config, fmt.Sprintf(`{"projects":{%q:{"hasTrustDialogAccepted":true}},%s`, w.Home, read(config)[1:]))
	w.Must("create", "--kind", "claude-broker")
	equal(t, "a warning", strings.Contains(w.Must("doctor"), warning), true)
}
