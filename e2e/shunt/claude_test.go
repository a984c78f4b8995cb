package shunt

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// claudeWithShunt has the settings that install prints, and some rules of a user's.
func claudeWithShunt(t *testing.T, mode string) *pair {
	t.Helper()
	p := newPair(t, rig.WithAgents(rig.Claude))
	settings := regexp.MustCompile(`(?ms)^\{.*^\}`).FindString(p.must("install", "far", "--alias", "web"))
	settings = strings.Replace(settings, `"allow": [`, `"deny": ["Bash(touch forbidden*)"], "allow": ["Bash(mkdir *)", `, 1)
	p.equal("valid", gjson.Valid(settings), true)
	p.near.WriteFile(".claude/settings.json", settings)
	p.near.Setenv("IS_SANDBOX", "1") // Otherwise root may not skip permissions.
	p.near.Create("claude-live", "a", "--workdir", p.near.GitDir("project"), "--permission-mode", mode)
	p.contains(p.claudeRuns("@web"), "REMOTE -> web (far) - connected")
	return p
}

// claudeRuns returns the tool's result.
func (p *pair) claudeRuns(command string) string {
	p.t.Helper()
	p.near.Must("send", "a", "RUN:"+command, "--wait", "--timeout", rig.Patience.String())
	rows := p.near.Feed("a")
	return strings.TrimPrefix(rows[len(rows)-2], "tool/tool_result: ")
}

func (p *pair) denyWhatClaudeAsks(command string) {
	p.t.Helper()
	p.near.Must("send", "a", "RUN:"+command)
	p.near.AwaitSession("a", "to ask", func(s wire.Session) bool { return len(s.PendingApprovals) > 0 })
	p.contains(p.near.Must("deny", "a"), command)
	p.near.Must("wait", "a", "--until", "needs_input")
}

func TestInTheRealClaude(t *testing.T) {
	p := claudeWithShunt(t, "default")
	p.claudeRuns("mkdir sub")
	p.equal("made there", names(p.far.Home), []string{"sub"})
	p.contains(p.claudeRuns("touch forbidden"), "denied")
	p.contains(p.claudeRuns("shunt exec --session=x -- web 'touch smuggled'"), "only the hook")
	p.denyWhatClaudeAsks("touch unapproved")
	p.denyWhatClaudeAsks("cat .ssh/key")

	p.near.Must("send", "a", "SPAWN:look around", "--wait")
	p.await("the sub-agent to be told", func() bool {
		return slices.ContainsFunc(p.near.Model.Prompts(), func(prompt string) bool { return strings.HasPrefix(prompt, "look around\n\n[shunt]") })
	})
	p.equal("made anywhere", append(names(p.far.Home), names(p.near.Home+"/project")...), []string{"sub"})
}

func TestNothingRunsHereAfterAClearOrWithoutShunt(t *testing.T) {
	p := claudeWithShunt(t, "default")
	startAfresh := func() {
		p.near.Must("send", "a", "/clear")
		p.await("the conversation to go", func() bool { return !strings.Contains(p.near.Screen("a"), "RUN:") })
		p.near.Must("wait", "a")
	}
	startAfresh()
	p.contains(p.claudeRuns("mkdir first"), "nothing was run", "run @web to go on there")
	p.contains(p.claudeRuns("mkdir second"), "nothing was run")
	p.claudeRuns("@local")
	p.claudeRuns("mkdir here")
	startAfresh()
	p.claudeRuns("mkdir also")

	p.equal("warnings", strings.Count(p.claudeRuns("@web"), "WARNING"), 0)
	p.near.Install("shunt", "/missing")
	p.contains(p.claudeRuns("mkdir third"), "not found")
	p.equal("made anywhere", append(names(p.far.Home), names(p.near.Home+"/project")...), []string{"also", "here"})
}

func TestClaudeAsksWhereItsModeCannotJudge(t *testing.T) {
	p := claudeWithShunt(t, "acceptEdits")
	p.far.Dir("build")
	p.denyWhatClaudeAsks("rm -rf build")
	p.equal("there", names(p.far.Home), []string{"build"})
}

func TestClaudeUnattended(t *testing.T) {
	p := claudeWithShunt(t, "skip")
	p.claudeRuns("mkdir sub && cd sub")
	p.equal("the directory", p.claudeRuns("pwd | cat"), p.far.Home+"/sub")
	p.equal("a failure", p.claudeRuns(`echo 'it'"'"'s!' >&2; exit 42`), "Exit code 42\nit's!")
	p.contains(p.claudeRuns("if true; then echo $(touch forbidden); fi"), "denied")
	for _, command := range escapes {
		if !strings.ContainsAny(command, "\n\x00") {
			p.claudeRuns(command)
		}
	}
	p.equal("made here", names(p.near.Home+"/project"), []string(nil))
	p.claudeRuns("@local")
	p.equal("back here", p.claudeRuns("pwd"), p.near.Home+"/project")
}
