package bench

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
)

// whereAmI tells a command that ran there from one that ran here.
const whereAmI = `echo "$HOME"`

// The baseline is the method of the Python shunt: see testdata.
func benchShunt(b *testing.B) {
	atEachDistance(b, "shunt", func(p pair) {
		// A copy, so that Python's cache of compiled modules stays out of the repository.
		must(os.CopyFS(p.near.Dir("baseline"), os.DirFS("testdata")))
		p.near.Setenv("BASELINE_SSH", p.ssh[0])
		p.near.Setenv("BASELINE_SSH_CONFIG", p.ssh[2])
		p.near.WriteFile(".config/shunt/target.bench", "web")
		p.run("hook", pair.hook)
		p.run("run", pair.commands)
		p.run("read", pair.read)
		p.run("edit", pair.edit)
		p.run("checkout", pair.checkout)
		p.run("cp", pair.copy)
		p.run("bg", pair.job)
	})
}

func (p pair) hook() {
	call := string(encode(map[string]any{
		"session_id": "bench", "hook_event_name": "PreToolUse", "permission_mode": "default", "cwd": p.near.Home,
		"tool_name": "Bash", "tool_input": map[string]string{"command": whereAmI, "description": "Print the home directory"},
	}))
	sides := func(andCommand bool) (baseline, ours trial) {
		side := func(program ...string) trial {
			return func() time.Duration {
				reply, took := p.exec(call, program...)
				rewritten := gjson.Get(reply, "hookSpecificOutput.updatedInput.command").Str
				p.contains(rewritten, "#shunt-rewritten\n")
				if !andCommand {
					return took
				}
				out, ran := p.exec("", "bash", "-c", rewritten)
				p.equal(out, p.far.Home+"\n")
				return took + ran
			}
		}
		return side(p.python, "baseline/hook.py"), side("shunt", "hook")
	}
	if p.roundTrip == 0 { // the hook uses no network
		baseline, ours := sides(false)
		p.compare("the hook alone", 3*smallRuns, gains{near: 10}, baseline, ours)
	}
	baseline, ours := sides(true)
	p.compare("hook and command", smallRuns, gains{3, 2}, baseline, ours)
}

// compareCLI gives both programs the same arguments, and their output the same check.
func (p pair) compareCLI(name string, runs int, want gains, args func() []string, check func(out string)) {
	side := func(program ...string) trial {
		return func() time.Duration {
			out, took := p.exec("", append(program, args()...)...)
			check(out)
			return took
		}
	}
	p.compare(name, runs, want, side(p.python, "baseline/cli.py"), side("shunt"))
}

func (p pair) commands() {
	check := func(out string) { p.equal(out, p.far.Home+"\n") }
	p.compareCLI("run", smallRuns, gains{3, 2}, func() []string { return []string{"run", "@web", whereAmI} }, check)

	// The mean, since some find a spare channel and some wait for one.
	const burst = 30
	var total time.Duration
	for range burst {
		out, took := p.exec("", "shunt", "run", "@web", whereAmI)
		check(out)
		total += took
	}
	report(p.b, row{measure: p.label(fmt.Sprintf("run, mean of %d with no pause", burst)), unit: "ms", ours: ms(total) / burst})
}

func (p pair) read() {
	d := p.newDraft(10 << 10)
	want, _ := p.exec(d.text(), "cat", "-n")
	p.compareCLI("read 10KB", smallRuns, gains{3, 2},
		func() []string { return []string{"read", "@web", d.name} },
		func(out string) { p.equal(out, want) })
}

func (p pair) edit() {
	measure := func(name string, size, runs int, want gains) {
		d := p.newDraft(size)
		p.compareCLI(name, runs, want, func() []string {
			before, after := d.revise()
			return []string{"edit", "@web", d.name, before, after}
		}, func(out string) {
			text := d.text()
			p.holds(d.name, text)
			p.equal(gjson.Get(out, "[status,verified,new_sha]").Raw, fmt.Sprintf(`["ok",true,"%x"]`, sha256.Sum256([]byte(text))))
			p.contains(gjson.Get(out, "diff").Str, "\n+"+d.line()+"\n")
		})
	}
	measure("edit 10KB", 10<<10, smallRuns, gains{3, 1.8})
	measure("edit 20MB", 20*mb, largeRuns, gains{2, 2})
}

func (p pair) checkout() {
	d := p.newDraft(10 << 10)
	var local string
	p.compare("checkout 10KB", smallRuns, gains{}, nil, func() time.Duration {
		d.revise()
		p.far.WriteFile(d.name, d.text())
		out, took := p.exec("", "shunt", "checkout", "@web", d.name)
		local = strings.TrimSpace(out)
		p.equal(string(got(os.ReadFile(local))), d.text())
		return took
	})
	p.compare("commit 10KB", smallRuns, gains{}, nil, func() time.Duration {
		d.revise()
		_, took := p.exec("", "shunt", "commit", p.near.WriteFile(local, d.text()))
		p.holds(d.name, d.text())
		return took
	})
}

func (p pair) copy() {
	text, copies := lines(0, mb/lineSize), 0
	source := p.near.WriteFile("source", text)
	p.compare("cp 1MB", largeRuns, gains{}, nil, func() time.Duration {
		copies++ // to a new name, or rsync would have nothing to send
		name := fmt.Sprint("copy-", copies)
		_, took := p.exec("", "shunt", "cp", source, "@web:"+name)
		p.holds(name, text)
		return took
	})
}

func (p pair) job() {
	p.compare("bg", smallRuns, gains{}, nil, func() time.Duration {
		out, took := p.exec("", "shunt", "bg", "@web", "touch started")
		p.contains(out, "JOB=shunt-")
		rig.Eventually(p.b, "the job to run", func() error { return os.Remove(filepath.Join(p.far.Home, "started")) })
		return took
	})
}
