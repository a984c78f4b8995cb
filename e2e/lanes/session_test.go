// Package lanes runs the real agents, with a scripted model behind them.
package lanes

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A kind is one that has a feed, in a posture in which it asks.
type kind struct {
	name, mode string
	agent      rig.Agent
	// yes is the key with which a person approves.
	yes string
}

var (
	codex      = kind{"codex", "auto", rig.Codex, "y"}
	codexLive  = kind{"codex-live", "default", rig.Codex, "y"}
	claudeLive = kind{"claude-live", "default", rig.Claude, "1"}
	opencode   = kind{"opencode", "default", rig.Opencode, "Enter"}

	allKinds     = []kind{codex, codexLive, claudeLive, opencode}
	steeredKinds = []kind{codexLive, claudeLive, opencode}
	liveKinds    = []kind{codexLive, claudeLive}
)

// A session is one real agent, in a git repository.
type session struct {
	*rig.World
	t         *testing.T
	kind      kind
	slug, dir string
}

// each runs a test on a new session of each kind.
func each(t *testing.T, kinds []kind, test func(*session)) {
	eachUnstarted(t, kinds, func(s *session) { test(s.another(s.slug)) })
}

// eachUnstarted is each for a test that creates the session itself.
func eachUnstarted(t *testing.T, kinds []kind, test func(*session)) {
	t.Parallel()
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			test(unstarted(t, k))
		})
	}
}

func start(t *testing.T, k kind) *session {
	t.Helper()
	return unstarted(t, k).another("a")
}

func unstarted(t *testing.T, k kind) *session {
	t.Helper()
	w := rig.New(t, rig.WithAgents(k.agent))
	return &session{w, t, k, "a", w.GitDir("project")}
}

// another starts a session of the same kind in the same directory.
func (s *session) another(slug string) *session {
	s.t.Helper()
	s.Create(s.kind.name, slug, "--workdir", s.dir, "--permission-mode", s.kind.mode)
	return &session{s.World, s.t, s.kind, slug, s.dir}
}

func (s *session) route(name string) string { return "/v1/sessions/" + s.slug + "/" + name }

// variable expands a tmux format's variable.
func (s *session) variable(name string) string {
	s.t.Helper()
	return s.Tmux("display-message", "-p", "-t", rig.Target(s.slug), "#{"+name+"}")
}

// awaitThread waits until codex takes commands, which is a moment after it takes prompts.
func (s *session) awaitThread() {
	s.t.Helper()
	s.await("its thread", func() bool { return strings.HasPrefix(s.variable("pane_title"), "Ready | ") })
}

// forgetLastPrompt stands in for the seconds after which a turn is no longer
// expected to begin.
func (s *session) forgetLastPrompt() {
	s.t.Helper()
	s.Tmux("set-option", "-pu", "-t", rig.Target(s.slug), "@shed_sent")
}

func (s *session) send(text string) {
	s.t.Helper()
	s.Must("send", s.slug, text)
}

// say has the agent say some words, which shows that it takes and ends a turn.
func (s *session) say(words string) {
	s.t.Helper()
	equal(s.t, "the reply", s.Must("send", s.slug, "SAY:"+words, "--wait"), words+"\n")
	s.AwaitActivity(s.slug, wire.NeedsInput)
}

// hold starts a turn that lasts until the model is released.
func (s *session) hold(script string) *command {
	s.t.Helper()
	waiting := s.background("send", s.slug, script, "--wait")
	s.await("the model to be held", func() bool { return s.Model.Held() > 0 })
	s.AwaitActivity(s.slug, wire.Working)
	return waiting
}

// approval waits for an approval that names the file.
func (s *session) approval(file string) wire.Approval {
	s.t.Helper()
	return s.AwaitSession(s.slug, "to ask about "+file, func(info wire.Session) bool {
		return info.Activity == wire.NeedsApproval && len(info.PendingApprovals) == 1 &&
			(info.PendingApprovals[0].Tool == nil || strings.Contains(info.PendingApprovals[0].Tool.Detail, file))
	}).PendingApprovals[0]
}

// ask has the agent ask whether it may make a file.
func (s *session) ask(file string) wire.Approval {
	s.t.Helper()
	s.send("ASK:touch " + file)
	return s.approval(file)
}

func (s *session) showsDialog() bool {
	screen := s.Screen(s.slug)
	return strings.Contains(screen, "1. Yes") || strings.Contains(screen, "Allow once")
}

// sayYes approves with a key. An agent drops keys just after it has drawn a dialog.
func (s *session) sayYes() {
	s.t.Helper()
	s.await("the dialog", s.showsDialog)
	s.await("the dialog to go", func() bool {
		screen := rig.Fetch[wire.Screen](s.World, s.route("screen"))
		if s.showsDialog() {
			s.Post(s.route("keys"), wire.KeysRequest{Keys: []string{s.kind.yes}, Tag: screen.Tag})
		}
		return !s.showsDialog()
	})
}

// settled waits for the turn to end with nothing pending.
func (s *session) settled() {
	s.t.Helper()
	s.AwaitSession(s.slug, "to settle", func(info wire.Session) bool {
		return info.Activity == wire.NeedsInput && len(info.PendingApprovals)+len(info.PendingQuestions) == 0
	})
}

func (s *session) made(file string) bool {
	_, err := os.Stat(filepath.Join(s.dir, file))
	return err == nil
}

func (s *session) awaitFile(file string) {
	s.t.Helper()
	s.await(file+" to be made", func() bool { return s.made(file) })
}

func (s *session) await(what string, condition func() bool) {
	s.t.Helper()
	rig.Eventually(s.t, what, func() error {
		if !condition() {
			return errors.New("not yet")
		}
		return nil
	})
}

// prompted waits until the model has had exactly these prompts.
func (s *session) prompted(want ...string) {
	s.t.Helper()
	rig.Eventually(s.t, "the prompts to arrive", func() error {
		if got := s.Model.Prompts(); !slices.Equal(got, want) {
			return errors.New(difference(fmt.Sprintf("%q", got), fmt.Sprintf("%q", want)))
		}
		return nil
	})
}

func (s *session) refused(response rig.Response, code wire.Code) {
	s.t.Helper()
	if response.Code != code {
		s.t.Fatalf("got %d %s, want %s", response.Status, response.Body, code)
	}
}

// A command is one of the product's that is still running.
type command struct {
	finish func() rig.Result
	stderr string // a path
}

func (s *session) background(args ...string) *command {
	s.t.Helper()
	cmd := s.Command(rig.Binary(s.t), args...)
	stderr, err := os.CreateTemp(s.Home, "stderr")
	if err != nil {
		s.t.Fatal(err)
	}
	defer stderr.Close()
	var stdout bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, stderr
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	done := make(chan struct{}, 1)
	go func() { _ = cmd.Wait(); done <- struct{}{} }()
	return &command{stderr: stderr.Name(), finish: func() rig.Result {
		s.t.Helper()
		s.await(fmt.Sprint(args, " to end"), func() bool { return len(done) > 0 })
		<-done
		return rig.Result{Stdout: stdout.String(), Stderr: read(stderr.Name()), Code: cmd.ProcessState.ExitCode()}
	}}
}

func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func difference(got, want string) string {
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-60)
	return fmt.Sprintf("from byte %d, got %.300s\nwant %.300s", from, got[from:], want[from:])
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: %s", what, difference(fmt.Sprint(got), fmt.Sprint(want)))
	}
}

func sameRows(t *testing.T, got []string, want ...string) {
	t.Helper()
	equal(t, "the feed", strings.Join(got, "\n"), strings.Join(want, "\n"))
}

func exits(t *testing.T, result rig.Result, code int, stderr string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stderr, stderr) {
		t.Fatalf("got %+v, want exit code %d and %q", result, code, stderr)
	}
}
