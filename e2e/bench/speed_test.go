package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// fleet is a world of idle sessions: codex and, every other one, claude-rc, whose
// scrollback a listing has to read.
type fleet struct {
	*world
	size        int
	codexes     []string
	hub, server int // pids
	events      *subscriber
}

func benchSpeed(b *testing.B) {
	for _, size := range []int{1, 20, 200} {
		b.Run(fmt.Sprint("sessions=", size), func(b *testing.B) {
			f := newFleet(b, size)
			defer f.events.Close()
			// Sending comes last, as it fills a feed.
			b.Run("idle", f.idle)
			b.Run("memory", f.memory)
			b.Run("get", f.get)
			b.Run("list", f.list)
			b.Run("output", f.output)
			b.Run("send", f.send)
		})
	}
}

func newFleet(b *testing.B, size int) *fleet {
	f := &fleet{world: newWorld(b), size: size}
	for i := range size {
		if slug := fmt.Sprintf("s%03d", i); i%2 == 0 {
			f.start("codex", slug)
			f.codexes = append(f.codexes, slug)
		} else {
			f.start("claude-rc", slug)
		}
	}
	f.hub, f.server, f.events = f.hubPID(), got(strconv.Atoi(f.Tmux("display-message", "-p", "#{pid}"))), f.subscribe()
	return f
}

func (f *fleet) name(measure string) string { return fmt.Sprintf("%3d sessions: %s", f.size, measure) }

// at returns the target for the fleet's size, if it has one.
func (f *fleet) at(one, twenty, twoHundred float64) float64 {
	return map[int]float64{1: one, 20: twenty, 200: twoHundred}[f.size]
}

func (f *fleet) expectAllReady(sessions []wire.Session) {
	f.b.Helper()
	unready := slices.ContainsFunc(sessions, func(s wire.Session) bool { return s.State != wire.Ready })
	f.expect(len(sessions) == f.size && !unready, "want %d ready sessions, got %+v", f.size, sessions)
}

func (f *fleet) idle(b *testing.B) {
	const trials, ticks = 100, 2
	window := time.Duration(f.at(10, 10, 30)) * time.Second // from one sweep to the next
	time.Sleep(paneQuiet)
	// The kernel's count for the hub's tmux clients is too coarse for one sweep,
	// so a client's cost is learnt from many. The count stands if it shows more.
	before := childCPUOf(f.hub)
	for range trials {
		f.call("POST /v1/refresh", nil)
	}
	clients := (childCPUOf(f.hub) - before) / trials
	time.Sleep(paneQuiet) // so that no sweep falls on an edge of the window
	before = childCPUOf(f.hub)
	name := f.name("idle CPU with a subscriber")
	var ours time.Duration
	if n := terminalsDuring(func() { ours = cpuDuring(func() { time.Sleep(window) }, f.hub, f.server) }); n > 0 {
		name += fmt.Sprintf(" (disturbed by %d terminals)", n)
	}
	if counted := childCPUOf(f.hub) - before; counted > clients+childCPUError {
		clients = counted
	}

	ctx, cancel := context.WithTimeout(b.Context(), ticks*baselineTick-10*time.Millisecond)
	defer cancel()
	start := time.Now()
	baseline := cpuDuring(func() { commander(f.Command).poll(ctx, func(_, _ string) {}) }, os.Getpid(), f.server)
	report(b, row{
		measure: name, unit: "%", limit: 0.1, gain: f.at(0, 0, 500),
		baseline: 100 * ms(baseline) / ms(time.Since(start)), ours: 100 * ms(ours+clients) / ms(window),
	})
}

func (f *fleet) memory(b *testing.B) {
	resident, _ := memoryOf(f.hub)
	report(b, row{measure: f.name("hub resident memory"), unit: "MB", ours: resident, limit: f.at(0, 16, 25)})
}

func (f *fleet) baselineList() {
	f.expect(strings.Count(string(got(f.Command("baseline", "list").Output())), "\n") == f.size, "the baseline lost a session")
}

func (f *fleet) get(b *testing.B) {
	ours := sample(501, func(int) time.Duration {
		reply, took := f.call("GET /v1/sessions", nil)
		f.expect(int(reply.Get("sessions.#").Int()) == f.size, "the hub lists %s", reply.Raw)
		return took
	})
	baseline := sample(3, func(int) time.Duration { return timed(f.baselineList) })
	report(b, row{measure: f.name("GET /v1/sessions"), unit: "ms", baseline: baseline.median(), ours: ours.median(), limit: f.at(0, 0.35, 0)})
}

func (f *fleet) list(b *testing.B) {
	var wall, cpu, baseWall, baseCPU series
	f.Must("list") // it learns the agents' versions once
	// Turn by turn, so that both meet the same noise.
	for range int(f.at(15, 9, 3)) {
		baseCPU.add(cpuDuring(func() { baseWall.add(timed(f.baselineList)) }, f.server))
		for range 5 {
			var out string
			cpu.add(cpuDuring(func() { wall.add(timed(func() { out = f.Must("list") })) }, f.server, f.hub))
			f.expectAllReady(rig.Decode[wire.Listing](f.World, out).Sessions)
		}
	}
	report(b,
		row{measure: f.name("list, CPU"), unit: "ms", baseline: baseCPU.median(), ours: cpu.median(), limit: f.at(8, 15, 100), gain: f.at(0, 8, 20)},
		row{measure: f.name("list, wall"), unit: "ms", baseline: baseWall.median(), ours: wall.median()})
}

// paneQuiet is how long after its last write the hub takes a pane to be quiet.
const paneQuiet = 1100 * time.Millisecond

func (f *fleet) output(b *testing.B) {
	panes := f.codexes[:min(10, len(f.codexes))]
	ours := sample(int(f.at(11, 41, 41)), func(i int) time.Duration {
		time.Sleep(paneQuiet / time.Duration(len(panes)))
		slug, activity := panes[i%len(panes)], []wire.Activity{wire.Working, wire.NeedsInput}[i/len(panes)%2]
		return f.events.delay(f.cue(slug, cuePrint, "some output"), slug, wire.EventActivity, string(activity))
	})
	baseline := f.baselineOutput()
	report(b,
		row{measure: f.name("first output to event"), unit: "ms", baseline: baseline.median(), ours: ours.median(), limit: 13, gain: 70},
		row{measure: f.name("first output to event, worst"), unit: "ms", baseline: slices.Max(baseline), ours: slices.Max(ours), limit: 25})
}

// baselineOutput spreads lines evenly over one tick, and times each until the
// poll holds it.
func (f *fleet) baselineOutput() (delays series) {
	const lines = 11
	slug := f.codexes[0]
	seen := make([]time.Time, 0, lines)
	ctx, cancel := context.WithTimeout(f.b.Context(), rig.Patience)
	defer cancel()
	var polling sync.WaitGroup
	polling.Go(func() {
		commander(f.Command).poll(ctx, func(_, screen string) {
			for strings.Contains(screen, fmt.Sprintf("polled line %d.", len(seen))) {
				seen = append(seen, time.Now())
			}
			if len(seen) == lines {
				cancel()
			}
		})
	})
	var printed []time.Time
	for start := time.Now(); len(printed) < lines; {
		time.Sleep(time.Until(start.Add(baselineTick * time.Duration(2*len(printed)+1) / (2 * lines))))
		printed = append(printed, f.cue(slug, cuePrint, fmt.Sprintf("polled line %d.", len(printed))))
	}
	polling.Wait()
	f.expect(len(seen) == lines, "the baseline saw %d lines of %d", len(seen), lines)
	for i := range lines {
		delays.add(seen[i].Sub(printed[i]))
	}
	return delays
}

func (f *fleet) send(b *testing.B) {
	const prompt = shortPrompt
	slug := f.codexes[0]
	untilEnter := func(runs int, send func()) float64 {
		return sample(runs, func(int) time.Duration {
			start := time.Now()
			send()
			defer f.events.delay(start, slug, wire.EventTurn, string(wire.Completed))
			return f.entered(slug, prompt).Sub(start)
		}).median()
	}
	baseline := untilEnter(3, func() { must(f.Command("baseline", "send", rig.Target(slug), prompt).Run()) })
	for _, command := range []string{"send", "prompt"} {
		ours := untilEnter(15, func() { f.pipe(prompt, command, slug) })
		report(b, row{measure: f.name(command + " to the agent having Enter"), unit: "ms", baseline: baseline, ours: ours, limit: 40, gain: 18})
	}
}
