package field_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestStatusIsWrongOverSSH(t *testing.T) {
	w := newWorld(t, "codex")
	ssh := w.SSH(t)
	const text = "café ☕ 世界"
	w.exits(ssh.Run(text, "shed-ext-rc create --kind codex --slug a --prompt-stdin --name '"+text+"'"), 0)
	w.wantPrompts("a", text)
	w.AwaitActivity("a", wire.NeedsInput)
	var s wire.Session
	w.await("a list for which the hub was quick enough", func() bool {
		s = rig.Decode[wire.Listing](w.World, w.exits(ssh.Run("", "shed-ext-rc list"), 0).Stdout).Sessions[0]
		return s.Activity != ""
	})
	w.equal("the session", []string{string(s.State), s.DisplayName, s.LastMessage}, []string{"ready", text, "heard: " + text})
	w.Setenv("LANG", "C.UTF-8")
	w.await("the same with a locale", func() bool { return cmp.Equal(w.list(), []wire.Session{s}) })

	w.exits(ssh.Run("echo "+text+" > out", "shed-ext-rc create --kind shell --prompt-stdin"), 0)
	w.equal("what a shell got", w.awaitFile("out", "\n"), text+"\n")
}

func TestInstalledAgentIsCalledMissing(t *testing.T) {
	w := newWorld(t)
	w.WriteFile(".bash_profile", "echo a chatty profile\nexport AGENT_KEY=secret PATH="+w.hideAgent("codex")+":$PATH\n")
	w.exits(w.kickOff("codex", "a", "hello"), 0)
	w.wantPrompts("a", "hello")
	w.contains(strings.Join(w.recorded("a", fakeagent.Environment), "\n"), "AGENT_KEY=secret")
	w.awaitVersion("codex", fakeagent.Version)
}

// awaitVersion waits, as a slow probe's answer comes with a later call.
func (w world) awaitVersion(agent, version string) {
	w.t.Helper()
	w.await("version "+version+" of "+agent, func() bool {
		return rig.Decode[wire.Capabilities](w.World, w.Must("capabilities")).Agents[agent] == wire.Agent{Installed: true, Version: version}
	})
}

func TestInteractiveShell(t *testing.T) {
	for name, bashrc := range map[string]string{"path": "PATH=DIR:$PATH", "alias": "alias codex=DIR/codex", "function": `codex() { DIR/codex "$@"; }`} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.WriteFile(".bashrc", "[[ $- == *i* ]] || return\n"+strings.ReplaceAll(bashrc, "DIR", w.hideAgent("codex"))+"\n")
			w.exits(w.kickOff("codex", "a", "hello"), 2, "--interactive-shell")
			w.exits(w.kickOff("codex", "a", "hello", "--interactive-shell", "--workdir", w.Dir("it's here!")), 0)
			w.AwaitRow("a", "assistant/text: heard: hello")
			w.Run("send", "a", "crash") // its outcome is a race with the exit
			w.AwaitSession("a", "to be dead", func(s wire.Session) bool { return s.State == wire.Dead })
		})
	}
}

func TestFailedStartShowsNothing(t *testing.T) {
	w := newWorld(t, "codex")
	const complaint = "config.toml, line 3: no such model"
	w.misbehave(fakeagent.Quirks{Fail: complaint})
	created := w.exits(w.Run("create", "--kind", "codex", "--slug", "a", "--wait"), 0, complaint, "status 1")
	w.equal("state", w.sessionIn(created.Stdout).State, wire.Dead)
	w.exits(w.Run("probe", "a"), 0, complaint)
	w.exits(w.Run("wait", "a"), 1, complaint)
	w.exits(w.kickOff("codex", "b", "hello"), 1, complaint)
}

func TestChildAgentMisbehaves(t *testing.T) {
	w := newWorld(t, "codex")
	markers := []string{"CLAUDECODE", "CODEX_THREAD_ID", "CURSOR_AGENT", "SHED_RC_AGENT_SESSION", "SHED_RC_TARGET", "SHED_RC_SLUG", "SHED_RC_ID", "SHED_RC_OPENCODE_PORT"}
	for _, name := range markers {
		w.Setenv(name, "of-the-parent")
	}
	w.Setenv("EDITOR", "ed")
	for _, slug := range []string{"our-server", "their-server"} {
		w.equal("target", w.Create("codex", slug).TargetLabel, "")
		env := w.recorded(slug, fakeagent.Environment)
		w.contains(strings.Join(env, "\n"), "EDITOR=ed")
		w.equal("inherited by "+slug, slices.DeleteFunc(env, func(pair string) bool { return !strings.HasSuffix(pair, "=of-the-parent") }), []string{})
		// A server that the parent started has them in its global environment.
		for _, name := range markers {
			w.Tmux("set-environment", "-g", name, "of-the-parent")
		}
	}
}

func TestConfigIsRewrittenAndLosesKeys(t *testing.T) {
	w := newWorld(t, "claude")
	const creates = 20
	target := w.WriteFile("dotfiles/claude.json", `{"zebra": 12345678901234567890, "projects": {"/elsewhere": {"history": ["<é>"]}}, "apple": null}`)
	link := filepath.Join(w.Home, ".claude.json")
	w.check(os.Chmod(target, 0o640))
	w.check(os.Symlink(target, link))
	w.Must("serve", "--detach")
	var creating sync.WaitGroup
	for i := range creates {
		dir := w.Dir("project" + strconv.Itoa(i))
		creating.Go(func() {
			if result := w.Run("create", "--workdir", dir); result.Code != 0 || strings.Contains(result.Stderr, "settings") {
				t.Errorf("%+v", result)
			}
		})
	}
	creating.Wait()

	text := w.read(target)
	w.contains(text, "12345678901234567890", `"<é>"`, `"apple": null`)
	w.equal("trusted directories", strings.Count(text, "hasTrustDialogAccepted"), creates)
	w.equal("keys in order", strings.Index(text, "zebra") < strings.Index(text, "apple"), true)
	points, err := os.Readlink(link)
	w.check(err)
	w.equal("the link", points, target)
	w.wantMode(target, 0o640)
	w.equal("sessions", len(w.list()), creates)
}

func (w world) wantMode(path string, mode os.FileMode) {
	w.t.Helper()
	info, err := os.Stat(path)
	w.check(err)
	w.equal("the mode of "+path, info.Mode().Perm(), mode)
}

func TestOneCallersVariablesReachNoOtherSession(t *testing.T) {
	w := newWorld(t)
	first := w.Command(rig.Binary(t), "create", "--kind", "shell", "--slug", "a", "--wait")
	first.Env = append(first.Env, "ONE_OFF=secret")
	w.check(first.Run())
	w.shell("b")
	w.equal("in its own session", w.Must("send", "a", "echo [$ONE_OFF]", "--wait"), "[secret]\n")
	w.equal("in another", w.Must("send", "b", "echo [$ONE_OFF]", "--wait"), "[]\n")
}
