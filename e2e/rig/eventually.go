package rig

import (
	"testing"
	"time"
)

// Patience bounds every wait. It is long because an agent can take many
// seconds to start on a busy machine; only failing tests pay for it.
const Patience = 60 * time.Second

// Eventually calls condition until it returns nil. If Patience runs out first,
// the test fails with what was awaited and the last error.
func Eventually(tb testing.TB, what string, condition func() error) {
	tb.Helper()
	if err := poll(condition); err != nil {
		tb.Fatalf("waited %v for %s: %v", Patience, what, err)
	}
}

func poll(condition func() error) error {
	const longestPause = 100 * time.Millisecond
	deadline := time.Now().Add(Patience)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if err := condition(); err == nil || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}
