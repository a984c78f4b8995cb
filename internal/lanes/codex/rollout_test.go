package codex

import (
	"testing"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/wire"
)

func fold(transcript string) lanes.Report {
	var r rollout
	lanetest.Fold(&r, transcript)
	return r.Take()
}

func event(payload string) string { return `{"type":"event_msg","payload":` + payload + "}\n" }
func response(payload string) string {
	return `{"type":"response_item","payload":` + payload + "}\n"
}
func item(item string) string { return event(`{"type":"item_completed","item":` + item + `}`) }

func TestRecordedRollout(t *testing.T) {
	report := fold(lanetest.File(t, "records/codex/rollout.jsonl"))
	lanetest.Golden(t, "feeds/codex.txt", report.Rows)
	lanetest.Same(t, report.Verdict.Activity, wire.NeedsInput)
}

func TestRecordedCodeMode(t *testing.T) {
	lanetest.Golden(t, "feeds/codex-code-mode.txt", fold(lanetest.File(t, "records/codex/rollout-code-mode.jsonl")).Rows)
}

func TestOlderRecords(t *testing.T) {
	report := fold(event(`{"type":"task_started"}`) +
		response(`{"type":"message","role":"user","content":[{"text":"<environment_context>"}]}`) +
		event(`{"type":"user_message","message":"count"}`) +
		event(`{"type":"agent_reasoning","text":"use wc"}`) +
		response(`{"type":"reasoning","summary":[{"text":"use wc"}]}`) +
		response(`{"type":"function_call","name":"shell","call_id":"c","arguments":"{\"command\":[\"wc\"]}"}`) +
		response(`{"type":"function_call_output","call_id":"c","output":"\u001b[1m3\u001b[0m"}`) +
		event(`{"type":"agent_message","message":"Three."}`) +
		event(`{"type":"agent_message","message":"Three."}`) +
		event(`{"type":"task_complete"}`))
	lanetest.Same(t, lanetest.Rows(report.Rows), []string{
		"user: count", "reasoning: use wc", `tool_use shell: {"command":["wc"]}`, "tool_result shell: 3", "assistant: Three.",
	})
	lanetest.Same(t, report.Verdict.LastMessage, "Three.")
}

func TestSameWordsTwiceAreTwoMessages(t *testing.T) {
	again := item(`{"type":"UserMessage","content":[{"text":"go on"}]}`)
	lanetest.Same(t, lanetest.Rows(fold(again+again).Rows), []string{"user: go on", "user: go on"})
}

func TestLateCommandIsNotNewWork(t *testing.T) {
	report := fold(event(`{"type":"task_started"}`) +
		response(`{"type":"function_call","name":"exec_command","call_id":"c","arguments":"{\"cmd\":\"make\"}"}`) +
		response(`{"type":"function_call_output","call_id":"c","output":"still running"}`) +
		event(`{"type":"task_complete"}`) +
		item(`{"type":"CommandExecution","id":"c","command":["bash","-lc","make"],"aggregated_output":"no","exit_code":2}`))
	lanetest.Same(t, lanetest.Rows(report.Rows)[2], "status: finished in the background: make\nexit status 2\nno")
	lanetest.Same(t, report.Verdict.Activity, wire.NeedsInput)
}

func TestUnknownRecordIsNotedOnce(t *testing.T) {
	novel := event(`{"type":"hologram"}`)
	lanetest.Same(t, lanetest.Rows(fold(novel+event(`{"type":"token_count"}`)+novel).Rows), []string{"status: unrecognised record: hologram"})
}

func FuzzRollout(f *testing.F) {
	lanetest.FuzzFold(f, fold, lanetest.File(f, "records/codex/rollout.jsonl"), lanetest.File(f, "records/codex/rollout-code-mode.jsonl"))
}
