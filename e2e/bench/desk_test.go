package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// The sessions of a desk.
const (
	typed  = "typed"  // a codex that is sent text
	live   = "live"   // a claude-live that is steered and answered
	hooked = "hooked" // a cursor
	short  = "short"  // a codex with one turn in its feed
	full   = "full"   // a codex whose feed is at its limits of rows and bytes
)

const shortPrompt = "now add a test"

// sizes are the ends of what a prompt can be.
var sizes = []struct{ name, prompt string }{{"small", shortPrompt}, {"1MiB", prose(text.MaxPrompt)}}

// A desk is a world with a session for each everyday need.
type desk struct{ *world }

func newDesk(b *testing.B) desk {
	d := desk{newWorld(b)}
	for slug, kind := range map[string]string{typed: "codex", live: "claude-live", hooked: "cursor", short: "codex", full: "codex"} {
		d.start(kind, slug)
	}
	d.fill(short, 1, shortPrompt)
	d.fill(full, lanes.MaxRows/2, prose(mb/lanes.MaxRows-len("reply 000")))
	return d
}

func (d desk) fill(slug string, turns int, words string) {
	for i := range turns {
		d.cue(slug, cueBegin, words)
		d.cue(slug, cueEnd, fmt.Sprintf("reply %03d%s", i, words))
	}
	d.AwaitSession(slug, "to have its last reply", func(s wire.Session) bool {
		return strings.HasPrefix(s.LastMessage, fmt.Sprintf("reply %03d", turns-1))
	})
}

// measure adds a row, and a benchmark by which to select it.
func (d desk) measure(name string, runs int, take func() time.Duration) {
	d.b.Run(strings.ReplaceAll(strings.ReplaceAll(name, " /", " "), "/", " "), func(b *testing.B) {
		report(b, row{measure: name, unit: "ms", ours: sample(runs, func(int) time.Duration { return take() }).median()})
	})
}

// ask has the live session ask something mid-turn, and returns its id.
func (d desk) ask(what string) string {
	d.cue(live, cueBegin, holdPrompt)
	d.cue(live, what, askedCommand)
	return d.pendingID(live)
}

// settled checks the answer to an ask, and ends its turn.
func (d desk) settled(want string) {
	d.answered(live, want)
	d.cue(live, cueEnd, "done")
	d.AwaitActivity(live, wire.NeedsInput)
}

// interrupting times an interrupt of a turn that is under way.
func (d desk) interrupting(interrupt func() time.Duration) time.Duration {
	d.Must("send", live, holdPrompt)
	d.entered(live, holdPrompt)
	d.AwaitActivity(live, wire.Working)
	took := interrupt()
	d.hear(live, saidEscape)
	d.AwaitActivity(live, wire.NeedsInput)
	return took
}

// took checks that a session was given a prompt, and waits out the turn.
func (d desk) took(slug, prompt string) {
	d.entered(slug, prompt)
	d.AwaitSession(slug, "to reply", func(s wire.Session) bool { return s.Activity == wire.NeedsInput && s.LastMessage == replyTo(prompt) })
}
