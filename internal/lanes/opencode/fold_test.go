package opencode

import (
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

func recordedEvents(tb testing.TB) (events string) {
	for _, turn := range []string{"1-run", "2-ask-approved", "3-ask-declined", "4-patch", "5-interrupt", "6-fail", "7-question"} {
		events += lanetest.File(tb, "records/opencode/"+turn+".sse")
	}
	return events
}

func (f *fold) replay(events string) lanes.Report {
	for line := range strings.Lines(events) {
		event := gjson.Parse(strings.TrimPrefix(line, "data: "))
		switch kind, properties := event.Get("type").Str, event.Get("properties"); kind {
		case "permission.asked", "question.asked":
			f.Ask(askOf(properties))
		case "permission.replied", "question.replied":
			f.Settle(properties.Get("requestID").Str, decisionOf(properties.Get("reply").Str))
		default:
			f.event(kind, properties, time.Now())
		}
	}
	return f.Take()
}

func TestRecordedEvents(t *testing.T) {
	report := new(fold).replay(recordedEvents(t))
	lanetest.Golden(t, "feeds/opencode.txt", report.Rows)
	lanetest.Same(t, report.Verdict.Activity, wire.NeedsInput)
	lanetest.Same(t, len(report.Verdict.Asks), 0)
}

func TestHistoryAddsOnlyWhatWasMissed(t *testing.T) {
	const prompt = `{"info":{"id":"m1","role":"user"},"parts":[{"id":"p1","messageID":"m1","type":"text","text":"go"}]}`
	var f fold
	f.history(gjson.Parse(`[`+prompt+`,{"info":{"id":"m2"},"parts":[
		{"id":"p2","messageID":"m2","type":"tool","tool":"bash","state":{"status":"running","input":{"command":"ls"}}},
		{"id":"p3","messageID":"m2","type":"text","text":"Hal"}]}]`), "busy")
	for range 2 {
		f.history(gjson.Parse(`[`+prompt+`,{"info":{"id":"m2","parentID":"m1","time":{"completed":1},"error":{"name":"MessageAbortedError"}},"parts":[
			{"id":"p2","messageID":"m2","type":"tool","tool":"bash","state":{"status":"completed","output":"a"}},
			{"id":"p3","messageID":"m2","type":"text","text":"Half"}]}]`), "idle")
	}
	lanetest.Same(t, lanetest.Rows(f.Take().Rows), []string{
		"user: go", "tool_use bash: ls", "tool_result bash: a", "assistant: Half", "status: turn interrupted",
	})
}

func TestALateRepeatDoesNotEndTheNextTurn(t *testing.T) {
	const failed = `{"type":"message.updated","properties":{"info":{"id":"m2","parentID":"m1","error":{"name":"APIError"}}}}`
	report := new(fold).replay(`{"type":"message.updated","properties":{"info":{"id":"m1","role":"user"}}}
` + failed + `
{"type":"session.idle"}
{"type":"message.updated","properties":{"info":{"id":"m3","role":"user"}}}
` + failed + `
{"type":"session.idle"}`)
	lanetest.Same(t, len(report.Turns), 1)
}

func TestAConversationIsOneSafePathSegment(t *testing.T) {
	for _, id := range []string{"", "a/b", "..", "a?b", "a%2f", strings.Repeat("a", 257)} {
		if _, ok := new(server).conversation(id); ok {
			t.Errorf("accepted %q", id)
		}
	}
}

func FuzzEvents(f *testing.F) {
	lanetest.FuzzFold(f, func(events string) lanes.Report { return new(fold).replay(events) }, recordedEvents(f))
}
