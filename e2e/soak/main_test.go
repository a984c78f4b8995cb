// Package soak holds the product to load and to faults. It runs a short form,
// which asserts no times, unless it is given -full.
package soak

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

var (
	full     = flag.Bool("full", false, "run the full form")
	duration = flag.Duration("duration", 0, "how long the load lasts, in place of ten minutes")
	seed     = flag.Uint64("seed", 1, "of the random moments")
)

func TestMain(m *testing.M) {
	fakeagent.Main()
	mountSmallDisk()
	_ = flag.Set("test.parallel", "4") // much of the time goes on waiting
	rig.Main(m)
}

// sized chooses by the form that is running.
func sized[T any](short, long T) T {
	if *full {
		return long
	}
	return short
}

type world struct {
	*rig.World
	t      *testing.T
	random *rand.Rand
}

// newWorld has the fake as its codex.
func newWorld(t *testing.T, options ...rig.Option) world {
	t.Helper()
	w := world{rig.New(t, options...), t, rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))}
	w.fake("codex")
	return w
}

func (w world) fake(name string) {
	self, err := os.Executable()
	w.check(err)
	w.Install(name, self)
}

// withShunt gives the world shunt, and another machine that it knows as @web.
func (w world) withShunt() (far world, ssh *rig.SSH) {
	far = newWorld(w.t)
	ssh = far.SSH(w.t)
	ssh.Introduce(w.World, "far")
	w.Install("shunt", rig.Shunt(w.t))
	w.WriteFile(".config/shunt/shunt.toml", "[hosts]\nweb = \"far\"\n")
	return far, ssh
}

// try runs the product from any goroutine.
func (w world) try(stdin string, args ...string) rig.Result {
	return w.begin(stdin, rig.Binary(w.t), args...)()
}

// begin starts a program, and returns a function that awaits it. A hang fails the test.
func (w world) begin(stdin, name string, args ...string) (finish func() rig.Result) {
	var stdout, stderr strings.Builder
	cmd := w.Command(name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	err := cmd.Start()
	return func() rig.Result {
		if err == nil {
			ctx, cancel := context.WithTimeout(context.Background(), rig.Patience)
			defer cancel()
			defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
			_ = cmd.Wait() // the exit code says it
			err = ctx.Err()
		}
		if err != nil {
			w.t.Errorf("%s %.80q: %v", name, args, err)
		}
		return rig.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	}
}

func (w world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w world) require(holds bool, format string, args ...any) {
	w.t.Helper()
	if !holds {
		w.t.Fatalf(format, args...)
	}
}

// succeeded returns the stdout of a command that must have.
func (w world) succeeded(result rig.Result) string {
	w.t.Helper()
	w.require(result.Code == 0, "exit code %d: %.500s%.2000s", result.Code, result.Stdout, result.Stderr)
	return result.Stdout
}

func (w world) await(what string, done func() bool) {
	w.t.Helper()
	rig.Eventually(w.t, what, func() error {
		if !done() {
			return errors.New("not yet")
		}
		return nil
	})
}

// converse shows that a fake agent, the hub and the feed all work.
func (w world) converse(slug, words string) {
	w.t.Helper()
	reply := w.Must("send", slug, words, "--wait")
	w.require(reply == "heard: "+words+"\n", "the reply to %q is %q", words, reply)
}

func (w world) hubPID() int { return rig.Fetch[wire.Health](w.World, "/v1/health").PID }

// variable expands a tmux format's variable.
func (w world) variable(slug, name string) string {
	return w.Tmux("display-message", "-p", "-t", rig.Target(slug), "#{"+name+"}")
}

func (w world) number(text string) int {
	w.t.Helper()
	n, err := strconv.Atoi(strings.TrimSpace(text))
	w.check(err)
	return n
}

// awaitNoProcess waits until the world runs nothing but what has one of the
// words in its command line.
func (w world) awaitNoProcess(but ...string) {
	w.t.Helper()
	rig.Eventually(w.t, "every process to end", func() error {
		all, err := exec.Command("ps", "axeww", "-o", "pid=,command=").Output()
	processes:
		for line := range strings.Lines(string(all)) {
			for _, word := range but {
				if strings.Contains(line, word) {
					continue processes
				}
			}
			if strings.Contains(strings.TrimSpace(line)+" ", " HOME="+w.Home+" ") {
				return fmt.Errorf("left over: %.300s", line)
			}
		}
		return err
	})
}

func read(path string) string {
	data, _ := os.ReadFile(path) // a missing file fails the comparison
	return string(data)
}

// percentile takes times in order.
func percentile(times []time.Duration, percent int) time.Duration {
	return times[(len(times)-1)*percent/100].Round(100 * time.Microsecond)
}
