package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"shed-ext-rc/e2e/rig"
)

// toolRuns is fewer than smallRuns, as a baseline's tool takes up to six round trips.
const toolRuns = 7

var fileToolGains = gains{4, 3.5}

func benchTools(b *testing.B) {
	atEachDistance(b, "tools", func(p pair) {
		for _, measure := range []struct {
			name string
			take func(toolbox)
		}{{"bash", toolbox.bash}, {"files", toolbox.files}, {"search", toolbox.search}, {"large", toolbox.large}, {"page", toolbox.page}} {
			p.run(measure.name, func(p pair) { measure.take(p.newToolbox()) })
		}
	})
}

// A toolbox is a pair with a client of `shunt mcp`.
type toolbox struct {
	pair
	session *mcp.ClientSession
	pid     int
}

func (p pair) newToolbox() toolbox {
	server := p.near.Command("shunt", "mcp", "--ssh-host", "web")
	session := got(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(p.b.Context(), &mcp.CommandTransport{Command: server}, nil))
	p.b.Cleanup(func() { _ = session.Close() })
	return toolbox{p, session, server.Process.Pid}
}

func (t toolbox) call(tool string, args arguments) string {
	t.b.Helper()
	ctx, cancel := context.WithTimeout(t.b.Context(), rig.Patience)
	defer cancel()
	result, err := t.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil || result.IsError {
		t.b.Fatalf("%s: %v %.500s", tool, err, encode(result))
	}
	return result.Content[0].(*mcp.TextContent).Text
}

// compareTool gives both methods the same arguments, and their text the same check.
func (t toolbox) compareTool(name string, runs int, want gains, args func() arguments, check func(text string)) {
	tool, _, _ := strings.Cut(name, " ")
	side := func(call func(string, arguments) string) trial {
		return func() time.Duration {
			request, text := args(), ""
			took := timed(func() { text = call(tool, request) })
			check(text)
			return took
		}
	}
	t.compare(name, runs, want, side(t.oneShot), side(t.call))
}

func always(args arguments) func() arguments { return func() arguments { return args } }

// lists returns a check for lines in any order, since a search has none.
func (t toolbox) lists(want ...string) func(string) {
	return func(text string) {
		t.equal(strings.Join(slices.Sorted(strings.SplitSeq(strings.TrimSpace(text), "\n")), "\n"), strings.Join(want, "\n"))
	}
}

func (t toolbox) bash() {
	t.compareTool("bash", smallRuns, gains{1.5, 1.5}, always(arguments{"command": whereAmI}), t.lists(t.far.Home))
}

func (t toolbox) files() {
	d := t.newDraft(10 << 10)
	t.compareTool("read 10KB", toolRuns, fileToolGains, always(arguments{"path": d.name}), func(text string) { t.equal(text, d.text()) })
	t.compareTool("write 10KB", toolRuns, fileToolGains, func() arguments {
		d.revise()
		return arguments{"path": d.name, "content": d.text()}
	}, func(string) { t.holds(d.name, d.text()) })
	t.compareEdit("edit 10KB", d, toolRuns, fileToolGains)
}

func (t toolbox) large() {
	t.compareEdit("edit 20MB", t.newDraft(20*mb), largeRuns, gains{1.5, 1.5})
}

func (t toolbox) compareEdit(name string, d *draft, runs int, want gains) {
	t.compareTool(name, runs, want, func() arguments {
		before, after := d.revise()
		return arguments{"path": d.name, "edits": []map[string]string{{"oldText": before, "newText": after}}}
	}, func(string) { t.holds(d.name, d.text()) })
}

func (t toolbox) search() {
	var listed, found, matched []string
	for i := range 1000 {
		name, text := fmt.Sprintf("%d/%03d.txt", i/200, i), lines(0, 25)
		if i%50 == 0 {
			name, text = name+".go", "a needle\n"+text
			found, matched = append(found, name), append(matched, name+":1: a needle")
		}
		if i < 200 {
			listed = append(listed, filepath.Base(name))
		}
		t.far.WriteFile("tree/"+name, text)
	}
	t.compareTool("ls 200 names", toolRuns, fileToolGains, always(arguments{"path": "tree/0"}), t.lists(listed...))
	t.compareTool("find in 1,000 files", toolRuns, fileToolGains, always(arguments{"path": "tree", "pattern": "*.go"}), t.lists(found...))
	t.compareTool("grep in 1,000 files", toolRuns, fileToolGains, always(arguments{"path": "tree", "pattern": "needle"}), t.lists(matched...))
}

// page has no baseline: pi-ssh refuses a file of this size.
func (t toolbox) page() {
	const perMB = mb / lineSize
	block, file := lines(0, perMB), got(os.Create(filepath.Join(t.far.Home, "huge")))
	for range 200 {
		got(io.WriteString(file, block))
	}
	must(file.Sync()) // or its write-back would slow later measures
	must(file.Close())
	t.call("bash", arguments{"command": "true"})
	before, _ := memoryOf(t.pid)
	const name = "read 200 lines of 200MB"
	t.compare(name, largeRuns, gains{}, nil, func() time.Duration {
		var text string
		took := timed(func() { text = t.call("read", arguments{"path": "huge", "offset": 100*perMB + 1, "limit": 200}) })
		page, _, _ := strings.Cut(text, "\n[")
		t.equal(page, lines(0, 200))
		return took
	})
	_, peak := memoryOf(t.pid)
	report(t.b, row{measure: t.label(name + ", extra memory"), unit: "MB", ours: peak - before, limit: 20})
}
