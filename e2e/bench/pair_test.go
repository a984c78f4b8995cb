package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
)

// The samples of a measure. The rows of a group must all fit in a minute or so.
const (
	smallRuns = 11
	largeRuns = 3
)

const baselineSSHConfig = `ControlMaster auto
ControlPersist 300
ControlPath %[1]s/master
Include %[1]s/config
`

// A pair is a machine with shunt, and another that it knows as @web.
type pair struct {
	b         *testing.B
	group     string
	roundTrip time.Duration
	near, far *rig.World
	// ssh starts a baseline's command line, and rides a ControlMaster of its own.
	ssh    []string
	python string
}

// atEachDistance gives a group a new pair on a fast network, and on a slow one.
func atEachDistance(b *testing.B, group string, measures func(pair)) {
	for _, roundTrip := range []time.Duration{0, 40 * time.Millisecond} {
		b.Run(fmt.Sprint("rtt=", roundTrip.Milliseconds()), func(b *testing.B) {
			p := pair{b: b, group: group, roundTrip: roundTrip, near: rig.New(b), far: rig.New(b), python: systemPython()}
			server := p.far.SSH(b)
			server.Introduce(p.near, "far")
			p.near.Install("shunt", rig.Shunt(b))
			p.near.WriteFile(".config/shunt/shunt.toml", "[hosts]\nweb = \"far\"\n")
			config := p.near.WriteFile(".ssh/baseline", fmt.Sprintf(baselineSSHConfig, p.near.Dir(".ssh")))
			p.ssh = []string{got(exec.LookPath("ssh")), "-F", config, "far"}
			server.SetRoundTrip(roundTrip)
			measures(p)
		})
	}
}

// systemPython avoids a version manager's shim, which takes longer to start than Python.
func systemPython() string {
	if path, err := exec.LookPath("/usr/bin/python3"); err == nil {
		return path
	}
	return strings.TrimSpace(string(got(exec.Command("python3", "-c", "import sys; print(sys.executable)").Output())))
}

func (p pair) run(name string, measure func(pair)) {
	p.b.Run(name, func(b *testing.B) { p.b = b; measure(p) })
}

// gains are the targets of a ratio on the fast network, and on the slow one.
type gains struct{ near, far float64 }

// A trial does something once, checks the result, and returns the time without the check.
type trial func() time.Duration

// compare reports ours beside a baseline, if there is one. They go turn by turn, so
// that both meet the same noise, after a turn that opens their connections.
func (p pair) compare(name string, runs int, want gains, baseline, ours trial) {
	var samples [2]series
	for turn := range 1 + runs {
		for side, take := range []trial{baseline, ours} {
			if take == nil {
				continue
			}
			if took := take(); turn > 0 {
				samples[side].add(took)
			}
			p.pause()
		}
	}
	r := row{measure: p.label(name), unit: "ms", ours: samples[1].median(), gain: want.near}
	if p.roundTrip > 0 {
		r.gain = want.far
	}
	if baseline != nil {
		r.baseline = samples[0].median()
	}
	report(p.b, r)
}

// pause is far less than an agent takes between calls. It keeps what one side does
// after its reply out of the other's time.
func (p pair) pause() { time.Sleep(50*time.Millisecond + 2*p.roundTrip) }

func (p pair) label(name string) string {
	return fmt.Sprintf("%s at %dms: %s", p.group, p.roundTrip.Milliseconds(), name)
}

// exec runs a command that must succeed on the near machine.
func (p pair) exec(stdin string, words ...string) (stdout string, took time.Duration) {
	p.b.Helper()
	cmd := p.near.Command(words[0], words[1:]...)
	var out, said strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &said
	var err error
	if took = timed(func() { err = cmd.Run() }); err != nil {
		p.b.Fatalf("%.200q: %v\n%.500s%s", words, err, &out, &said)
	}
	return out.String(), took
}

func (p pair) equal(text, want string) {
	p.b.Helper()
	if text != want {
		p.b.Fatalf("got %d bytes, %.300q; want %d, %.300q", len(text), text, len(want), want)
	}
}

func (p pair) contains(text, part string) {
	p.b.Helper()
	if !strings.Contains(text, part) {
		p.b.Fatalf("%.500q lacks %.300q", text, part)
	}
}

// holds checks a file on the far machine.
func (p pair) holds(name, want string) {
	p.b.Helper()
	p.equal(string(got(os.ReadFile(filepath.Join(p.far.Home, name)))), want)
}

const lineSize = 80

// lines are all different, as most of a real file's are.
func lines(from, to int) string {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, "line %08d of a file that is about as wide as source code, and much duller.\n", i)
	}
	return text.String()
}

// A draft is a file on the far machine, with a line in the middle for edits to change.
type draft struct {
	name, head, tail string
	version          int
}

func (p pair) newDraft(size int) *draft {
	count := size / lineSize
	d := &draft{name: fmt.Sprint("draft-", size), head: lines(0, count/2), tail: lines(count/2, count)}
	p.far.WriteFile(d.name, d.text())
	return d
}

func (d *draft) line() string { return fmt.Sprintf("version = %d;", d.version) }

func (d *draft) text() string { return d.head + d.line() + "\n" + d.tail }

// revise returns the next edit, after which the file must hold the draft's text.
func (d *draft) revise() (before, after string) {
	before = d.line()
	d.version++
	return before, d.line()
}
