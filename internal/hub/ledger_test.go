package hub

import (
	"errors"
	"sync"
	"testing"
	"testing/synctest"

	"shed-ext-rc/internal/wire"
)

func expectCode(t *testing.T, err error, want wire.Code) {
	t.Helper()
	var got wire.Code
	if refusal, ok := errors.AsType[*wire.Error](err); ok {
		got = refusal.Code
	}
	if got != want || want == "" && err != nil {
		t.Errorf("got %v (%q), want %q", err, got, want)
	}
}

func TestRacingDecisionsReachTheAgentOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var l ledger
		calls, replied := 0, make(chan struct{})
		send := func() error { calls++; <-replied; return nil }
		var twins sync.WaitGroup
		for range 3 {
			twins.Go(func() { expectCode(t, l.decide("a", wire.Allow, send), "") })
		}
		synctest.Wait()
		expectCode(t, l.decide("a", wire.Deny, send), wire.NotAccepting)
		close(replied)
		twins.Wait()
		expectCode(t, l.decide("a", wire.Allow, send), "")
		expectCode(t, l.decide("a", wire.Deny, send), wire.AlreadyResolved)
		if calls != 1 {
			t.Errorf("the agent was called %d times", calls)
		}
	})
}

func TestAFailedDecisionLeavesTheApprovalOpen(t *testing.T) {
	var l ledger
	expectCode(t, l.decide("a", wire.Allow, func() error { return wire.NotAccepting.Errorf("down") }), wire.NotAccepting)
	expectCode(t, l.decide("a", wire.Deny, func() error { return nil }), "")
}

func TestAnAnswerInTheTerminalStands(t *testing.T) {
	var l ledger
	l.follow([]wire.Message{{Approval: &wire.Approval{ID: "a", Status: wire.Resolved}}})
	expectCode(t, l.decide("a", wire.Allow, func() error { return nil }), wire.AlreadyResolved)
}
