package field_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

const mebibyte = 1 << 20

func TestBadInputCreatesNothing(t *testing.T) {
	w := newWorld(t, "codex", "claude")
	w.WriteFile("file", "")
	tooLong := strings.Repeat("x", mebibyte+1)
	for _, c := range []struct{ flags, stdin, said string }{
		{"--kind nano", "", "the kinds are"},
		{"--kind opencode", "", "npm install"},
		{"--slug UPPER", "", "lower-case"},
		{"--slug " + strings.Repeat("a", 33), "", "up to 32"},
		{"--slug a.b", "", "bad slug"},
		{"--name a\x1bb", "", "--name must be one line"},
		{"--workdir missing", "", "create it"},
		{"--workdir file", "", "--workdir"},
		{"--permission-mode plan", "", "default, auto, skip"},
		{"--skip --permission-mode auto", "", "skip"},
		{"--no-such-flag", "", "flag provided but not defined"},
		{"stray", "", "--help"},
		{"--prompt-stdin", " \n", "empty"},
		{"--prompt-stdin", "a\x1b[201~b", "control"},
		{"--prompt-stdin", "\xff", "UTF-8"},
		{"--prompt-stdin", tooLong, "1 MiB"},
		{"--prompt-stdin --kind claude-broker", "hello", "takes no prompt"},
		{"--prompt-stdin --kind claude-rc", "exit", "quit"},
		{"--prompt-stdin --plan-stdin", "hello", "plan-stdin"},
		{"--plan-stdin", "", "empty"},
		{"--plan-stdin", "a\x00b", "UTF-8"},
		{"--plan-stdin", tooLong, "1 MiB"},
		{"--plan-stdin --prompt-b64 aGk", "plan", "base64"},
		{"--plan-stdin --prompt-b64 Gw==", "plan", "control"},
		{"--prompt-b64 aGk=", "", "--plan-stdin"},
	} {
		result := w.RunStdin(c.stdin, append([]string{"create", "--kind", "codex"}, strings.Fields(c.flags)...)...)
		if result.Code != 2 || result.Stdout != "" || !strings.Contains(result.Stderr, c.said) {
			t.Errorf("create %s: %+v; want exit code 2 and %q", c.flags, result, c.said)
		}
	}
	w.equal("sessions", slugsOf(w.list()), []string{})
	w.equal("a hub is up", w.hubIsUp(), false)
}

// endless is input that never ends.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, strings.Repeat("x", len(p))), nil }

func TestEndlessInputIsNotReadToItsEnd(t *testing.T) {
	w := newWorld(t)
	for _, args := range []string{"create --kind shell --prompt-stdin", "create --kind shell --plan-stdin", "prompt a", "send a"} {
		input := &io.LimitedReader{R: endless{}, N: 64 * mebibyte}
		cmd := w.Command(rig.Binary(t), strings.Fields(args)...)
		cmd.Stdin = input
		output, _ := cmd.CombinedOutput() // the code is checked
		w.exits(rig.Result{Code: cmd.ProcessState.ExitCode(), Stderr: string(output)}, 2, "1 MiB")
		if read := 64*mebibyte - input.N; read > 2*mebibyte {
			t.Errorf("%s read %d bytes", args, read)
		}
	}
}

func TestExitCodes(t *testing.T) {
	w := newWorld(t)
	id := w.Create("shell", "a").ID
	for line, code := range map[string]int{
		"": 2, "frobnicate": 2, "probe": 2, "probe a b": 2, "serve --detach --stop": 2,
		"wait a --until bored": 2, "wait a --timeout -1s": 2, "logs a": 2, "interrupt a": 2, "attach a": 2,
		"create --kind shell --slug a": 3,
		"probe b":                      4, "prompt b": 4, "accept-trust b": 4, "send b": 4, "wait b": 4, "logs b": 4, "attach b": 4,
		"doctor b": 4, "approve b": 4, "prompt a --session-id other": 4,
		"kill b": 0, "accept-trust --slug a": 0, "prompt --slug a --session-id " + id: 0, "--help": 0, "create --help": 0,
	} {
		if result := w.RunStdin("true", strings.Fields(line)...); result.Code != code || result.Stdout != "" || code != 0 && result.Stderr == "" {
			t.Errorf("%q: %+v; want exit code %d, and nothing on stdout", line, result, code)
		}
	}
	w.equal("the session's id", w.probe("a").ID, id)
	w.equal("version", w.Must("version"), "shed-ext-rc dev\n")
}

func TestTmuxIsMissing(t *testing.T) {
	w := newWorld(t)
	w.WriteFile(".bash_profile", "PATH="+w.Dir("empty")+"\n")
	w.Setenv("PATH", w.Dir("empty"))
	for _, line := range []string{"list", "create --kind shell", "probe a", "kill a", "serve"} {
		w.exits(w.Run(strings.Fields(line)...), 1, "install tmux")
	}
	w.contains(w.Must("capabilities"), `"rc_version":4`)
}

func TestTmuxIsTooOld(t *testing.T) {
	w := newWorld(t)
	w.Setenv("SHED_RC_NO_HUB", "1")
	w.Install("tmux", w.WriteFile("old-tmux", "#!/bin/sh\ncase $* in *-V) echo tmux 2.8;; *) echo usage: tmux >&2; exit 1;; esac\n"))
	for _, line := range []string{"list", "create --kind shell", "probe a"} {
		w.exits(w.Run(strings.Fields(line)...), 1, "tmux 2.8 is too old", "3.2 or later")
	}
	w.contains(w.exits(w.Run("doctor"), 1).Stdout, "too old")
}

func TestBadTranscriptLinesAreSkipped(t *testing.T) {
	w := newWorld(t, "codex")
	w.exits(w.kickOff("codex", "a", "before"), 0)
	w.AwaitRow("a", "assistant/text: heard: before")
	rollout, err := os.OpenFile(rig.Fetch[wire.Diagnosis](w.World, "/v1/sessions/a/diagnosis").Source, os.O_WRONLY|os.O_APPEND, 0)
	w.check(err)
	defer rollout.Close()
	_, err = fmt.Fprintf(rollout, "{not json\n"+`{"type":"event_msg","payload":{"type":"agent_message","message":"%s"}}`+"\n", strings.Repeat("x", 32*mebibyte))
	w.check(err)
	w.Must("send", "a", "after")
	w.equal("feed", w.AwaitRow("a", "assistant/text: heard: after"),
		[]string{"user/text: before", "assistant/text: heard: before", "user/text: after", "assistant/text: heard: after"})
	w.contains(w.read(".shed-rc-hub/hub.log"), "skipped")
}

func TestUndeliveredKickoff(t *testing.T) {
	w := newWorld(t, "codex")
	w.misbehave(fakeagent.Quirks{Gate: "  Welcome to Codex\n\n> 1. Sign in with ChatGPT\n  2. Provide your own API key"})
	const prompt = "line one\n\nline three"
	waited := w.exits(w.kickOff("codex", "b", prompt, "--wait"), 0, "not delivered")
	s := w.sessionIn(waited.Stdout)
	w.equal("state and kickoff", []string{string(s.State), s.Kickoff}, []string{"needs-auth", wire.Undelivered})

	result := w.exits(w.kickOff("codex", "a", prompt), 1, "session a was created", "needs-auth")
	w.equal("stdout", result.Stdout, "")
	w.equal("keys sent to the sign-in screen", w.recorded("a", fakeagent.Answers), []string{})
	lines := strings.Split(strings.TrimSpace(result.Stderr), "\n")
	advice := lines[len(lines)-1]
	w.wantMode(advice[strings.LastIndex(advice, " ")+1:], 0o600)

	w.Press("a", "1")
	w.AwaitSession("a", "to be ready", func(s wire.Session) bool { return s.State == wire.Ready })
	w.Install("shed-ext-rc", rig.Binary(t))
	w.check(w.Command("sh", "-c", advice).Run())
	w.wantPrompts("a", prompt)
}

func TestPlan(t *testing.T) {
	const plan, framing = "\ufeff# Plan\r\n\t1. \x1b[1mbuild\x1b[m; $(test)", "Mind the café.\nTwo lines."
	for kind, dir := range map[string]string{"codex": ".shed-plans", "claude-rc": ".claude/plans"} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, "codex", "claude")
			args := []string{
				"create", "--kind", kind, "--slug", "a", "--workdir", w.Dir("work"), "--plan-stdin",
				"--prompt-b64", base64.StdEncoding.EncodeToString([]byte(framing)),
			}
			w.equal("kickoff", w.sessionIn(w.exits(w.RunStdin(plan, args...), 0).Stdout).Kickoff, wire.Delivered)
			w.exits(w.RunStdin("another plan for a slug in use", args...), 3)

			path := filepath.Join(w.Home, dir, "plan-a.md")
			w.equal("the plan", w.read(path), plan)
			w.wantMode(path, 0o600)
			prompts := w.recorded("a", fakeagent.Prompts)
			w.equal("prompts", len(prompts), 1)
			w.contains(prompts[0], framing+"\n\nRead the plan in "+path)
			litter, err := os.ReadDir(w.Dir("work"))
			w.check(err)
			w.equal("files in the working directory", len(litter), 0)
		})
	}
}

func TestPromptIsTidied(t *testing.T) {
	w := newWorld(t, "codex")
	w.exits(w.kickOff("codex", "a", "\ufeffone\r\n\ttwo\r\n"), 0)
	w.wantPrompts("a", "one\n\ttwo")
}

func TestSessionsOfOtherTools(t *testing.T) {
	w := newWorld(t)
	w.Tmux("new-session", "-d", "-s", "not-ours", "cat")
	w.StartSession("bare", w.Home, "cat")
	w.Tmux("new-session", "-d", "-s", "rc-newer", "-e", "SHED_RC_V=3", "-e", "SHED_RC_KIND=gemini", "-e", "SHED_RC_CREATED_AT=soon", "echo up; cat")
	w.Tmux("new-session", "-d", "-s", "rc-older", "-e", "SHED_RC_V=1", "-e", "SHED_RC_KIND=codex", "cat")
	w.AwaitScreen("newer", "up")
	want := []wire.Session{
		{Slug: "bare", TmuxSession: "rc-bare", Kind: "claude-broker", State: wire.Starting, Lane: wire.LaneTUI},
		{Slug: "newer", TmuxSession: "rc-newer", Kind: "gemini", State: wire.Ready, Managed: true, Lane: wire.LaneTUI},
		{Slug: "older", TmuxSession: "rc-older", Kind: "claude-broker", State: wire.Starting, Lane: wire.LaneTUI},
	}
	w.equal("sessions", w.list(), want)
	w.equal("list has started a hub", w.hubIsUp(), false)
	for _, slug := range slugsOf(want) {
		w.exits(w.RunStdin("hello", "prompt", slug), 2, "takes no prompts")
		w.exits(w.Run("send", slug, "hello"), 2, "takes no text")
		w.Must("kill", slug)
	}
	w.equal("what is left", w.Tmux("list-sessions", "-F", "#S"), "not-ours")
}

func TestVersionsAreProbedOnce(t *testing.T) {
	w := newWorld(t)
	install := func(version string) {
		w.Install("opencode", w.WriteFile("opencode-"+version, "#!/bin/sh\necho "+version+" | tee -a \"$HOME/probes\"\n"))
		w.awaitVersion("opencode", version)
		w.contains(w.Must("list"), `"opencode":{"installed":true,"version":"`+version+`"}`)
	}
	install("1.0.0")
	install("2.0.0")
	w.equal("probes", w.read("probes"), "1.0.0\n2.0.0\n")
}

func TestSlowVersionProbeDelaysNoListing(t *testing.T) {
	w := newWorld(t)
	w.Install("opencode", w.WriteFile("slow", "#!/bin/sh\nuntil [ -e \"$HOME/go\" ]; do sleep 0.05; done; echo 1.0.0\n"))
	w.await("a listing with the agent but no version", func() bool {
		began := time.Now()
		listing := w.Must("list")
		// The probe itself is given up after eight seconds.
		w.equal("list waited for the probe", time.Since(began) > 6*time.Second, false)
		return strings.Contains(listing, `"opencode":{"installed":true}`)
	})
	w.WriteFile("go", "")
	w.awaitVersion("opencode", "1.0.0")
}

func TestCompletion(t *testing.T) {
	w := newWorld(t)
	w.StartSession("alpha", w.Home, "cat")
	for line, want := range map[string]string{
		"": "status", "create --kind": "codex", "create --kind claude-rc --permission-mode": "acceptEdits",
		"kill": "alpha", "probe --slug": "alpha", "wait alpha --until": "needs_input",
	} {
		offered := w.Must(slices.Concat([]string{"__complete"}, strings.Fields(line), []string{""})...)
		if !slices.Contains(strings.Fields(offered), want) {
			t.Errorf("after %q, %q is not among %q", line, want, offered)
		}
	}
	for _, shell := range []string{"bash", "zsh", "fish"} {
		w.contains(w.Must("completion", shell), "__complete")
	}
	w.check(w.Command("bash", "-n", w.WriteFile("completion", w.Must("completion", "bash"))).Run())
	w.equal("a hub is up", w.hubIsUp(), false)
}
