// Package shunt runs shunt against a real sshd, and its hook in the real claude.
package shunt

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shed-ext-rc/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// hostile is a name with all that a shell could act on.
const hostile = "-it's \"$(touch pwned)\" `touch pwned` * ā\\n\n;\n"

// A pair is a machine with shunt, and another that it knows as @web.
type pair struct {
	t         *testing.T
	near, far *rig.World
	ssh       *rig.SSH
}

func newPair(t *testing.T, options ...rig.Option) *pair {
	t.Helper()
	t.Parallel()
	p := &pair{t: t, near: rig.New(t, options...), far: rig.New(t)}
	p.ssh = p.far.SSH(t)
	p.ssh.Introduce(p.near, "far")
	p.near.Install("shunt", rig.Shunt(t))
	p.near.WriteFile(".config/shunt/shunt.toml", "[hosts]\nweb = \"far\"\n")
	return p
}

// onEachRemote runs a test against logins of several shells, all with a banner.
func onEachRemote(t *testing.T, test func(*pair)) {
	t.Parallel()
	shells := []string{"dash", "bash", "fish", "zsh"}
	if runtime.GOOS == "linux" {
		shells = append(shells, "busybox")
	}
	for _, shell := range shells {
		t.Run(shell, func(t *testing.T) {
			p := newPair(t)
			login := "echo Welcome; printf 'no newline'; echo noise >&2"
			if shell == "busybox" { // and no other program
				applets := p.far.Dir(".applets")
				p.check(exec.Command("busybox", "--install", "-s", applets).Run())
				login, shell = login+"; PATH="+applets, "sh"
			}
			p.ssh.SetLogin(login, shell)
			test(p)
		})
	}
}

func (p *pair) shunt(args ...string) rig.Result {
	p.t.Helper()
	return p.near.Exec("", "shunt", args...)
}

// must returns the output of a command that succeeds.
func (p *pair) must(args ...string) string {
	p.t.Helper()
	return p.exits(p.shunt(args...), 0, "").Stdout
}

// exits checks an exit code, and that stdout or stderr has a text.
func (p *pair) exits(result rig.Result, code int, said string) rig.Result {
	p.t.Helper()
	if result.Code != code || !strings.Contains(result.Stdout+result.Stderr, said) {
		p.t.Fatalf("got exit code %d, %.600q and %.600q; want %d and %q", result.Code, result.Stdout, result.Stderr, code, said)
	}
	return result
}

// start leaves a command running.
func (p *pair) start(args ...string) (cmd *exec.Cmd, output *strings.Builder) {
	p.t.Helper()
	cmd, output = p.near.Command("shunt", args...), new(strings.Builder)
	cmd.Stdout, cmd.Stderr = output, output
	p.check(cmd.Start())
	return cmd, output
}

// warm returns once the keeper holds all its channels.
func (p *pair) warm() {
	p.t.Helper()
	p.await("spare channels", func() bool {
		p.must("read", "@web", "/dev/null")
		return len(p.far.Processes("shunt-is-listening;")) >= 3
	})
}

func (p *pair) remote(name string) string { return read(filepath.Join(p.far.Home, name)) }

// names lists a directory, without the dotfiles that a home gathers.
func names(dir string) (listed []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' || strings.HasPrefix(name, ".shunt") {
			listed = append(listed, name)
		}
	}
	return listed
}

func read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return "(missing)"
	}
	return string(data)
}

// noise is bytes of every value, which do not compress.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func (p *pair) await(what string, done func() bool) {
	p.t.Helper()
	rig.Eventually(p.t, what, func() error {
		if !done() {
			return errors.New("not yet")
		}
		return nil
	})
}

func (p *pair) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *pair) equal(what string, got, want any) {
	p.t.Helper()
	if !cmp.Equal(got, want) {
		p.t.Fatalf("%s: got %.800s, want %.800s", what, encode(got), encode(want))
	}
}

func (p *pair) contains(text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Fatalf("%.1500q lacks %q", text, part)
		}
	}
}
