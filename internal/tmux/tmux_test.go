package tmux

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newClient(t *testing.T) (*rig.World, *Client) {
	t.Helper()
	t.Parallel()
	path, err := exec.LookPath("tmux")
	must(t, err)
	w := rig.New(t)
	return w, &Client{Path: path, Environ: w.Env(), Keys: []string{"A", "SHED_RC_A", "SHED_RC_B"}, WantsHistory: func(string) bool { return true }}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func await(t *testing.T, c *Client, session string, condition func(*Pane) bool) (pane Pane) {
	t.Helper()
	rig.Eventually(t, "the pane", func() (err error) {
		if pane, err = c.Find(t.Context(), session); err == nil && !condition(&pane) {
			err = fmt.Errorf("%+v", pane)
		}
		return err
	})
	return pane
}

// awkward returns text made of all that tmux or a shell gives a meaning to.
func awkward(random *rand.Rand, atoms int) string {
	all := []string{";", " ; ", "#{pid}", "#(false)", "#S", "$HOME", "${x}", `\$x`, "~", "'", `"`, `\`, "%1", "{", "}", "-t", "é", "日本", "a"}
	var b strings.Builder
	for range atoms {
		b.WriteString(all[random.IntN(len(all))])
	}
	return b.String()
}

func TestTextStaysText(t *testing.T) {
	w, c := newClient(t)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 12 {
		name, value, dir := fmt.Sprintf("rc-%d", i), awkward(random, 12), w.Dir(awkward(random, 6))
		pieces := []string{awkward(random, 9), awkward(random, 1<<i)}
		must(t, c.Create(t.Context(), Spec{
			Name: name, Dir: dir, Env: map[string]string{"A": value},
			Argv: []string{"sh", "-c", `stty raw -echo; printf %s "$0" >got; echo up; exec cat >>got`, value},
		}))
		pane := await(t, c, name, func(p *Pane) bool { return strings.Contains(p.Screen, "up") })
		if pane.Env["A"] != value {
			t.Errorf("stored %q, read %q", value, pane.Env["A"])
		}
		must(t, c.Paste(t.Context(), &pane, "", pieces))
		rig.Eventually(t, "the argument and the paste", func() error {
			if got, _ := os.ReadFile(filepath.Join(dir, "got")); string(got) != value+pieces[0]+pieces[1] {
				return fmt.Errorf("got %q", got)
			}
			return nil
		})
	}
	if left := w.Tmux("list-buffers"); left != "" {
		t.Errorf("buffers left: %s", left)
	}
}

func TestGlobalVariablesAreNotTheSessions(t *testing.T) {
	w, c := newClient(t)
	must(t, c.Create(t.Context(), Spec{Name: "rc-a", Dir: w.Home, Env: map[string]string{"SHED_RC_A": "same"}, Argv: []string{"cat"}}))
	w.Tmux("set-environment", "-g", "SHED_RC_A", "same", ";", "set-environment", "-g", "SHED_RC_B", "global")
	panes, err := c.All(t.Context())
	must(t, err)
	if got := fmt.Sprint(panes[0].Env); got != "map[SHED_RC_A:same]" {
		t.Errorf("got %s", got)
	}
}

func TestNothingIsTypedAfterAFailure(t *testing.T) {
	w, c := newClient(t)
	must(t, c.Create(t.Context(), Spec{Name: "rc-a", Dir: w.Home, Argv: []string{"sh", "-c", "read line; echo oops; exit 3"}, KeepFailure: true}))
	live := await(t, c, "rc-a", func(*Pane) bool { return true })
	must(t, c.Press(t.Context(), &live, "Enter"))
	await(t, c, "rc-a", func(p *Pane) bool { return p.Exit == "3" && strings.Contains(p.Screen, "oops") })
	if err := c.Paste(t.Context(), &live, "", []string{"late"}); !errors.Is(err, ErrPaneChanged) {
		t.Errorf("Paste = %v", err)
	}
	if left := w.Tmux("list-buffers"); left != "" {
		t.Errorf("buffers left: %s", left)
	}
}

func TestAPaneThatVanishesMidReadCostsOnlyItself(t *testing.T) {
	w, c := newClient(t)
	for _, name := range []string{"rc-a", "rc-b", "rc-c"} {
		must(t, c.Create(t.Context(), Spec{Name: name, Dir: w.Home, Argv: []string{"cat"}}))
	}
	panes, err := c.Survey(t.Context(), func(listed []Entry) []Entry {
		w.Tmux("kill-session", "-t", "=rc-b")
		return listed
	})
	must(t, err)
	if len(panes) != 2 || panes[0].Session != "rc-a" || panes[1].Session != "rc-c" {
		t.Errorf("got %+v", panes)
	}
}
