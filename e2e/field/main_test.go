// Package field_test holds the product to what goes wrong in daily use, in real
// tmux, with shells and fake agents.
package field_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestMain(m *testing.M) {
	fakeagent.Main()
	// Most of these tests wait on the product's timers, and not for a processor.
	_ = flag.Set("test.parallel", "6")
	rig.Main(m)
}

// world is a rig.World whose hub calls a pane still after a short time.
type world struct {
	*rig.World
	t *testing.T
}

// newWorld makes the test parallel, and installs the fake under the names.
func newWorld(t *testing.T, agents ...string) world {
	t.Helper()
	t.Parallel()
	w := world{rig.New(t), t}
	w.Setenv("SHED_RC_HUB_QUIET_MS", "1200") // a busy pane may go unread for a second
	for _, name := range agents {
		w.Install(name, w.self())
	}
	return w
}

func (w world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w world) self() string {
	path, err := os.Executable()
	w.check(err)
	return path
}

// hideAgent installs the fake in a directory that is on no PATH, and returns that.
func (w world) hideAgent(name string) string {
	dir := w.Dir("hidden")
	w.check(os.Symlink(w.self(), filepath.Join(dir, name)))
	return dir
}

func (w world) misbehave(quirks fakeagent.Quirks) {
	data, err := json.Marshal(quirks)
	w.check(err)
	w.WriteFile(fakeagent.QuirksFile, string(data))
}

func (w world) recorded(slug, what string) []string { return fakeagent.Recorded(w.Home, slug, what) }

// wantPrompts checks all that the fake has been sent.
func (w world) wantPrompts(slug string, want ...string) {
	w.t.Helper()
	if got := w.recorded(slug, fakeagent.Prompts); !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
		w.t.Fatalf("the agent got %.200q, %d bytes; want %.200q, %d bytes", got, len(strings.Join(got, "")), want, len(strings.Join(want, "")))
	}
}

func (w world) equal(what string, got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (w world) contains(text string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.t.Fatalf("%q is not in:\n%.2000s", part, text)
		}
	}
}

// exits checks a command's exit code and what it said on stderr.
func (w world) exits(result rig.Result, code int, said ...string) rig.Result {
	w.t.Helper()
	if result.Code != code {
		w.t.Fatalf("exit code %d, want %d\nstdout: %.500s\nstderr: %.2000s", result.Code, code, result.Stdout, result.Stderr)
	}
	w.contains(result.Stderr, said...)
	return result
}

func (w world) kickOff(kind, slug, prompt string, flags ...string) rig.Result {
	w.t.Helper()
	return w.RunStdin(prompt, append([]string{"create", "--kind", kind, "--slug", slug, "--prompt-stdin"}, flags...)...)
}

// shell starts a shell session and waits for its prompt.
func (w world) shell(slug string) {
	w.t.Helper()
	w.Create("shell", slug)
	w.AwaitActivity(slug, wire.NeedsInput)
}

func (w world) sessionIn(text string) wire.Session {
	w.t.Helper()
	return rig.Decode[wire.Session](w.World, text)
}

func (w world) probe(slug string) wire.Session {
	w.t.Helper()
	return w.sessionIn(w.Must("probe", slug))
}

func (w world) list() []wire.Session {
	w.t.Helper()
	return rig.Decode[wire.Listing](w.World, w.Must("list")).Sessions
}

func slugsOf(sessions []wire.Session) (slugs []string) {
	for _, s := range sessions {
		slugs = append(slugs, s.Slug)
	}
	return slugs
}

func (w world) health() wire.Health {
	w.t.Helper()
	return rig.Fetch[wire.Health](w.World, "/v1/health")
}

func (w world) hubIsUp() bool {
	conn, err := net.Dial("tcp", w.HubAddr)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// read returns the text of a file, whose name may be relative to the home.
func (w world) read(name string) string {
	w.t.Helper()
	if !filepath.IsAbs(name) {
		name = filepath.Join(w.Home, name)
	}
	data, err := os.ReadFile(name)
	w.check(err)
	return string(data)
}

func (w world) await(what string, done func() bool) {
	w.t.Helper()
	rig.Eventually(w.t, what, func() error {
		if !done() {
			return fmt.Errorf("still waiting for %s", what)
		}
		return nil
	})
}

// awaitFile waits until a file below the home has the text, and returns all of it.
func (w world) awaitFile(name, text string) string {
	w.t.Helper()
	w.await(name+" to have "+text, func() bool {
		data, err := os.ReadFile(filepath.Join(w.Home, name))
		return err == nil && strings.Contains(string(data), text)
	})
	return w.read(name)
}

// start runs the product in the background, with all its output in a file below the home.
func (w world) start(output string, args ...string) *exec.Cmd {
	w.t.Helper()
	file, err := os.Create(filepath.Join(w.Home, output))
	w.check(err)
	defer file.Close()
	cmd := w.Command(rig.Binary(w.t), args...)
	cmd.Stdout, cmd.Stderr = file, file
	w.check(cmd.Start())
	return cmd
}

func (w world) number(text string) int {
	w.t.Helper()
	n, err := strconv.Atoi(strings.TrimSpace(text))
	w.check(err)
	return n
}
