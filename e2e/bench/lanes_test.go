package bench

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// only is the slug of a world's one session.
const only = "a"

var recordings = map[string]string{"codex": "codex/rollout.jsonl", "claude-live": "claude/transcript.jsonl", "opencode": "opencode/1-run.sse"}

func benchLanes(b *testing.B) {
	b.Run("event", func(b *testing.B) { forKinds(b, nativeEvent, "codex", "claude-live", "opencode", "cursor") })
	b.Run("hook", func(b *testing.B) { forKinds(b, hookCPU, "cursor") })
	b.Run("fold", func(b *testing.B) {
		forKinds(b, foldRate, "codex", "claude-live", "opencode")
		forKinds(b, hookFoldRate, "cursor")
	})
	b.Run("catchup", func(b *testing.B) { forKinds(b, catchUp, "codex", "claude-live") })
}

// forKinds measures each kind in a world of its own.
func forKinds(b *testing.B, measure func(w *world, kind string), kinds ...string) {
	for _, kind := range kinds {
		b.Run(kind, func(b *testing.B) {
			w := newWorld(b)
			w.start(kind, only)
			measure(w, kind)
		})
	}
}

// rest lets the processes fall asleep, as they would have before a real event.
func rest() { time.Sleep(20 * time.Millisecond) }

func nativeEvent(w *world, kind string) {
	events := w.subscribe()
	defer events.Close()
	// A new screen counts as work until a record says otherwise.
	w.cue(only, cueBegin, shortPrompt)
	w.cue(only, cueEnd, "done")
	w.AwaitActivity(only, wire.NeedsInput)
	var begun, ended series
	for i := range 41 {
		rest()
		begun.add(events.delay(w.cue(only, cueBegin, fmt.Sprint("prompt ", i)), only, wire.EventActivity, string(wire.Working)))
		rest()
		ended.add(events.delay(w.cue(only, cueEnd, "done"), only, wire.EventTurn, string(wire.Completed)))
	}
	source := map[string]string{"codex": "rollout", "claude-live": "transcript", "opencode": "SSE", "cursor": "hook"}[kind]
	report(w.b, row{measure: kind + ": " + source + " to event", unit: "ms", ours: ended.median(), limit: 10})
	if kind == "claude-live" {
		report(w.b, row{measure: kind + ": status file to event", unit: "ms", ours: begun.median(), limit: 10})
	}
}

func hookCPU(w *world, kind string) {
	w.Setenv("SHED_RC_SLUG", only)
	cpu := func(program string, args ...string) float64 {
		return sample(41, func(i int) time.Duration {
			words := fmt.Sprint(filepath.Base(program), i)
			hook := w.Command(program, append(args, "afterAgentResponse")...)
			hook.Stdin = bytes.NewReader(encode(object{"text": words}))
			defer w.AwaitRow(only, "assistant/text: "+words)
			return cpuDuring(func() { w.check(hook.Run()) })
		}).median()
	}
	report(w.b,
		row{measure: kind + ": one hook process, CPU", unit: "ms", ours: cpu(rig.Binary(w.b), "hook", kind), limit: 3},
		row{measure: kind + ": the same with its script, CPU", unit: "ms", ours: cpu(filepath.Join(w.Home, ".shed-rc-hub", "cursor-hook.sh"))})
}

// replay has the session record MB of a real agent's records and then a last
// word, which it returns with the time that it began.
func (w *world) replay(kind string, megabytes int) (lastWord string, began time.Time) {
	path := filepath.Join(rig.ModuleRoot(w.b), "testdata", "records", recordings[kind])
	w.link(only).send(note{What: cueReplay, Text: path, Size: megabytes * mb})
	began = w.hear(only, cueReplay).At
	lastWord = fmt.Sprint("the last word ", began.UnixNano())
	w.cue(only, cueBegin, "and then?")
	w.cue(only, cueEnd, lastWord)
	return lastWord, began
}

// awaitLastWord polls finely, as the rig's waits back off too far to time by.
func (w *world) awaitLastWord(lastWord string) {
	for deadline := time.Now().Add(rig.Patience); ; time.Sleep(time.Millisecond) {
		session, _ := w.call("GET /v1/sessions/"+only, nil)
		if session.Get("last_message").Str == lastWord {
			return
		}
		w.expect(time.Now().Before(deadline), "the hub never came to %q: %s", lastWord, session.Raw)
	}
}

func foldRate(w *world, kind string) {
	const megabytes = 16
	lastWord, _ := w.replay(kind, 0) // a first read would skip to the end of the file
	w.awaitLastWord(lastWord)
	took := sample(3, func(int) time.Duration {
		lastWord, began := w.replay(kind, megabytes)
		w.awaitLastWord(lastWord)
		return time.Since(began)
	})
	report(w.b, row{measure: kind + ": fold throughput", unit: "MB/s", ours: megabytes * 1000 / took.median()})
}

// hookFoldRate goes through the route, as cursor's records are only ever pushed.
func hookFoldRate(w *world, kind string) {
	payload := encode(object{"output": prose(4 << 10)})
	took := sample(1001, func(int) time.Duration {
		_, took := w.call("POST /v1/ingest/cursor?event=afterShellExecution&slug="+only, payload)
		return took
	})
	w.AwaitRow(only, "tool/tool_result: "+prose(4<<10))
	report(w.b, row{measure: kind + ": fold throughput, 4 KiB hooks", unit: "MB/s", ours: float64(len(payload)) / mb * 1000 / took.median()})
}

// catchUp compares new hubs that meet a huge transcript with those that meet a tiny one.
func catchUp(w *world, kind string) {
	restarts := func(megabytes int) (millis, peakMB float64) {
		w.KillHub()
		lastWord, _ := w.replay(kind, megabytes)
		var peaks series
		took := sample(7, func(i int) time.Duration {
			if i > 0 {
				w.KillHub()
			}
			took := timed(func() {
				w.Must("serve", "--detach")
				w.awaitLastWord(lastWord)
			})
			_, peak := memoryOf(w.hubPID())
			peaks = append(peaks, peak)
			return took
		})
		return took.median(), peaks.median()
	}
	tinyTime, tinyPeak := restarts(0)
	hugeTime, hugePeak := restarts(500)
	report(w.b,
		row{measure: kind + ": catch up on 500 MB, extra time", unit: "ms", ours: hugeTime - tinyTime, limit: 100},
		row{measure: kind + ": the same with the hub's start", unit: "ms", ours: hugeTime},
		row{measure: kind + ": catch up on 500 MB, extra memory", unit: "MB", ours: hugePeak - tinyPeak, limit: 20})
}

// prose returns lines of text of exactly that size, with no space at either end.
func prose(size int) string {
	const line = "A line of text, much like those in a long diff or a pasted log.\n"
	return strings.Repeat(line, size/len(line)+1)[:size-1] + "."
}
