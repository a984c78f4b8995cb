package main

import (
	"testing"

	"shed-ext-rc/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEveryStepSucceeds(t *testing.T) {
	if err := play(t.Context(), rig.Binary(t), rig.ModuleRoot(t)+"/e2e/agents/node_modules/.bin/codex"); err != nil {
		t.Fatal(err)
	}
}
