package claude

import (
	"strings"
	"testing"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

func fold(records string) lanes.Report {
	var t transcript
	lanetest.Fold(&t, records)
	t.Set(t.activity())
	return t.Take()
}

func user(fields string) string { return `{"type":"user",` + fields + "}\n" }

func TestRecordedTranscript(t *testing.T) {
	report := fold(lanetest.File(t, "records/claude/transcript.jsonl"))
	lanetest.Golden(t, "feeds/claude.txt", report.Rows)
	lanetest.Same(t, report.Verdict.Activity, wire.NeedsInput)
}

func TestOnlyTheConversationIsFed(t *testing.T) {
	report := fold(user(`"isMeta":true,"message":{"content":"caveat"}`) +
		user(`"isCompactSummary":true,"message":{"content":"summary"}`) +
		user(`"isSidechain":true,"message":{"content":"a sub-agent's task"}`) +
		user(`"rowSource":"local","message":{"content":"<command-name>/compact</command-name>"}`) +
		user(`"message":{"content":"<local-command-stdout>done"}`) +
		`{"type":"api-request","message":{"content":"the system prompt"}}` + "\n" +
		user(`"message":{"content":"<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>now</command-args>"}`) +
		user(`"origin":{"kind":"task-notification"},"message":{"content":"<task-notification>"}`))
	lanetest.Same(t, lanetest.Rows(report.Rows), []string{"user: /review now", "status: a background task finished"})
	lanetest.Same(t, report.Verdict.Activity, wire.Working)
}

func TestProjectFolder(t *testing.T) {
	lanetest.Same(t, store("/c").project("/home/a_b/😀"), "/c/projects/-home-a-b---")
	long := "/" + strings.Repeat("a", 200)
	lanetest.Same(t, store("/c").project(long), "/c/projects/-"+long[2:]+"-b6ymvl")
}

func FuzzTranscript(f *testing.F) {
	lanetest.FuzzFold(f, fold, lanetest.File(f, "records/claude/transcript.jsonl"))
}
