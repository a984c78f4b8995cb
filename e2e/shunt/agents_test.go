package shunt

import (
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
)

// readEditAndRun has an agent use three tools on the far machine, and one here.
// use returns all that the agent showed of a call.
func (p *pair) readEditAndRun(use func(tool string, args result, shown string)) {
	p.t.Helper()
	p.far.WriteFile("notes", "far words\n")
	p.near.WriteFile("notes", "near words\n")
	use("read", result{"path": "notes"}, "far words")
	use("edit", result{"path": "notes", "edits": edits("words", "deeds")}, "notes")
	use("bash", result{"command": "tr a-z A-Z <notes"}, "FAR DEEDS")
	use("read", result{"path": "notes", "host": "local"}, "near words")
}

func TestToolsInTheRealClaude(t *testing.T) {
	p := newPair(t, rig.WithAgents(rig.Claude))
	p.exits(p.near.Exec("", "claude", strings.Fields("mcp add --scope user shunt -- shunt mcp --ssh-host web")...), 0, "")
	p.readEditAndRun(func(tool string, args result, shown string) {
		said := p.near.Exec("CALL:mcp__shunt__"+tool+" "+encode(args), "claude", "--print", "--verbose", "--output-format", "stream-json", "--allowedTools", "mcp__shunt")
		_, after, _ := strings.Cut(p.exits(said, 0, "").Stdout, `"tool_result"`)
		p.contains(after, shown)
	})
}

func TestToolsInTheRealPi(t *testing.T) {
	p := newPair(t, rig.WithAgents(rig.Pi))
	p.near.WriteFile(".pi/agent/extensions/shunt.ts", p.must("pi-extension"))
	p.near.StartSession("pi", p.near.Home, "bash -lc 'pi --ssh-host web'")
	p.near.AwaitScreen("pi", "tools: web")
	p.near.Tmux("resize-window", "-t", rig.Target("pi"), "-x", "120", "-y", "200")
	turns := 0
	begin := func(tool string, args result) {
		p.near.Paste("pi", "CALL:"+tool+" "+encode(args))
		p.near.Press("pi", "Enter")
	}
	p.readEditAndRun(func(tool string, args result, shown string) {
		if turns++; turns == 1 {
			p.near.Press("pi", "C-o") // show results whole
		}
		begin(tool, args)
		p.await("the turn to end", func() bool { return strings.Count(p.near.Screen("pi"), " done") == turns })
		p.near.AwaitScreen("pi", shown)
	})
	p.contains(p.near.Screen("pi"), "ssh web (current default)", "+1 far deeds")

	begin("bash", result{"command": "echo $((6*7))x; sleep 606"})
	p.near.AwaitScreen("pi", "42x")
	p.near.Press("pi", "Escape")
	p.await("it to die", func() bool { return len(p.far.Processes("606")) == 0 })

	const settings = ".pi/agent/settings.json"
	p.near.WriteFile(settings, strings.Replace(read(p.near.Home+"/"+settings), "{", `{"shellCommandPrefix":"X=prefixed",`, 1))
	p.contains(p.near.Exec("", "pi", "--mode", "json", "--print", `CALL:bash {"command":"echo =$X="}`).Stdout, "=prefixed=")

	blocked := p.near.Exec("", "pi", "--ssh-cwd", "relative", "--mode", "json", "--print", `CALL:write {"path":"made","content":""}`)
	p.contains(blocked.Stdout, "must be an absolute path")
	p.equal("made here", names(p.near.Home), []string{"notes"})
}
