package bench

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"shed-ext-rc/e2e/rig"
)

// programs are what the test binary becomes when it is run under another name.
var programs = map[string]func(){
	"baseline":     runBaseline,
	"codex":        runCodex,
	"claude":       func() { runAgent(newClaude) },
	"opencode":     func() { runAgent(newOpencode) },
	"cursor-agent": func() { runAgent(newCursor) },
}

func TestMain(m *testing.M) {
	if program := programs[filepath.Base(os.Args[0])]; program != nil {
		program()
		return
	}
	// Each measure takes its own samples, and a second pass would repeat its row.
	must(flag.Set("test.benchtime", "1x"))
	rig.Main(m)
}

// Benchmark is the only root, so that any selection ends with the table.
func Benchmark(b *testing.B) {
	defer printTable()
	b.Run("speed", benchSpeed)
	b.Run("lanes", benchLanes)
	b.Run("commands", benchCommands)
	b.Run("routes", benchRoutes)
	b.Run("approvals", benchApprovals)
	b.Run("gateway", benchGateway)
	b.Run("shunt", benchShunt)
	b.Run("tools", benchTools)
}

// must is for errors of the benchmark's own plumbing. In a stand-in, the panic
// stays on the screen, which the rig logs.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}
