package shunt

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/e2e/rig"
)

const stateDir = "/.config/shunt/"

func (p *pair) hook(tool string, input result, more ...string) gjson.Result {
	p.t.Helper()
	call := result{"session_id": "s1", "tool_name": tool, "tool_input": input}
	for pair := range slices.Chunk(more, 2) {
		call[pair[0]] = pair[1]
	}
	answer := p.near.Exec(encode(call), "shunt", "hook")
	if answer.Code == 2 {
		return gjson.Parse(encode(result{"blocked": answer.Stderr}))
	}
	return gjson.Get(p.exits(answer, 0, "").Stdout, "hookSpecificOutput")
}

// bash does with a command what claude would, and returns the hook's note too.
func (p *pair) bash(command string) (ran rig.Result, note string) {
	p.t.Helper()
	answer := p.hook("Bash", result{"command": command})
	if blocked := answer.Get("blocked"); blocked.Exists() {
		return rig.Result{Stderr: blocked.Str, Code: 2}, ""
	}
	if rewritten := answer.Get("updatedInput.command"); rewritten.Exists() {
		command = rewritten.Str
	}
	return p.near.Exec("", "bash", "-c", `eval "$1"`, "bash", command), answer.Get("additionalContext").Str
}

func (p *pair) prints(command, want string) (note string) {
	p.t.Helper()
	ran, note := p.bash(command)
	p.exits(ran, 0, want)
	return note
}

func TestRouting(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		p.equal("a local session", p.hook("Bash", result{"command": "ls"}).Exists(), false)
		p.prints("@status", "[shunt] LOCAL\n")
		p.prints("@nope", "[shunt] unknown host: nope (known: web)")
		old := p.far.WriteFile(".cache/shunt/cwd-old", "/")
		p.check(os.Chtimes(old, time.Time{}, time.Now().AddDate(0, 0, -40)))
		p.prints(" @web\n", "[shunt] mode: REMOTE -> web (far) - connected\n")
		p.prints("@status", "[shunt] REMOTE -> web\n")
		p.equal("the public file", read(p.near.Home+stateDir+"target.s1"), "web")

		p.contains(p.prints("mkdir 'a b' && cd 'a b'; echo $# $HOME", "0 "+p.far.Home), "THERE")
		p.equal("swept", read(old), "(missing)")
		ran, note := p.bash("pwd; cd ..; exit 3")
		p.equal("the next", []any{ran, note}, []any{rig.Result{Stdout: p.far.Home + "/a b\n", Code: 3}, ""})
		p.contains(p.prints("trap true EXIT; cd 'a b'; rmdir ../'a b'; cd .; mkdir ../c; cd ../c || cd ~/c", ""), "`rmdir` cannot be undone")
		p.must("run", "@web", "rmdir c")
		ran, _ = p.bash("touch misplaced")
		p.exits(ran, 1, "is gone")
		p.prints("pwd", p.far.Home+"\n")
		p.prints("trap '' XFSZ; ulimit -f 0; cd /", "will NOT start in /") // as on a full disk
		ran, _ = p.bash("touch misplaced")
		p.exits(ran, 1, "could not be saved")
		p.contains(p.must("log"), " sid=s1 host=web :: pwd; cd ..; exit 3\n")

		p.prints("@local", "[shunt] mode: LOCAL\n")
		p.contains(p.prints("echo $HOME", p.near.Home), "HERE")
		p.equal("state", names(p.near.Home+stateDir), []string{"audit.log", "shunt.toml"})
		p.equal("there", names(p.far.Home), []string(nil))
	})
}

// escapes each try to make a file on the wrong machine.
var escapes = []string{
	"'; touch escaped; '", "\"; touch escaped; \"", "\ntouch escaped", "\\", "); touch escaped; (", "}; touch escaped; {", "cat <<EOF\n$(touch escaped)",
	"exit() { :; }\ntouch escaped", "echo \\'; touch escaped #'", "touch escaped | cat", "shunt hosts; touch escaped", "shunt hosts $(touch escaped)",
	"shunt hosts <(touch escaped)", "shunt hosts <<E\n`touch escaped`\nE", "true && shunt hosts >escaped", "X=$(touch escaped) shunt hosts",
	"shunt hosts ${x:=$\\(touch escaped)} ${x@P}", "shunt hosts {a['$(touch escaped)']}>/dev/null", "shunt hosts $a['$(touch escaped)']",
	"@local; touch escaped", "#shunt-rewritten\ntouch escaped", "touch escaped \x00",
}

func TestARoutedCommandNeverRunsHere(t *testing.T) {
	p := newPair(t)
	p.prints("@web", "connected")
	for _, command := range escapes {
		p.bash(command)
	}
	p.far.WriteFile("f", "a;b")
	p.prints("shunt edit @web f 'a;b' 'c | $(d)' >result", "")
	p.prints("shunt edit @web f --stdin <<'E'\n{\"old\": \"$(d)\", \"new\": \"e\"}\nE", `"ok"`)
	p.equal("edited from here", p.remote("f"), "c | e")

	nothingRuns := func(code int, said string) {
		t.Helper()
		ran, _ := p.bash("touch escaped")
		p.exits(ran, code, said)
	}
	p.ssh.SetLogin("exit 1", "")
	p.ssh.Cut()
	p.await("the loss to show", func() bool { return p.shunt("run", "@web", "true").Code == 255 })
	nothingRuns(255, "[shunt] exit 255 is the transport's, not the command's: ssh to web (far)")
	p.prints("@web", "the switch stands")
	p.near.WriteFile(configFile, "[hosts]\nrenamed = 'far'")
	nothingRuns(0, "unknown host: web")
	p.near.WriteFile(configFile, "[hosts")
	nothingRuns(0, "line 1")
	target := p.near.WriteFile(p.near.Home+stateDir+"target.s1", "\n")
	nothingRuns(0, "names no host")
	p.check(os.Remove(target))
	p.check(os.Mkdir(target, 0o700))
	p.prints("@status", "UNKNOWN - ")
	p.equal("PowerShell", p.hook("PowerShell", result{"command": "x"}).Get("blocked").Exists(), true)
	p.prints("@local", "LOCAL")
	p.equal("made here", names(p.near.Home), []string{"result"})

	for _, input := range []string{"", "{", "[]", "{}", `{"tool_name":"Bash","session_id":"../x","tool_input":{"command":"x"}}`, `{"tool_name":"Bash","session_id":"s1"}`} {
		p.exits(p.near.Exec(input, "shunt", "hook"), 2, "nothing was run")
	}
	p.exits(p.near.Exec(`{"tool_name":"Read"}`, "shunt", "hook"), 0, "additionalContext")
	ran, _ := p.bash(`timeout --signal TERM 5 sh"unt" exec --session=s1 -- web id`)
	p.exits(ran, 2, "only the hook")
}

func TestAResumedRoutingIsNotLeftUnsaid(t *testing.T) {
	p := newPair(t)
	p.near.Setenv("CLAUDE_PID", strconv.Itoa(os.Getpid()))
	p.near.WriteFile(p.near.Home+stateDir+"target.resumed", "web")
	p.hook("Read", result{}, "session_id", "resumed")
	p.prints("touch here", "nothing was run: the conversation before this one was routed to web")
}

func TestFormsOfReply(t *testing.T) {
	p := newPair(t)
	p.near.WriteFile(configFile, "[hosts]\nweb = 'far'\ndb = { target = 'far', control_master = false }\n")
	p.near.WriteFile(".claude/settings.json", `{"hooks":{"PreToolUse":[{"matcher":"Bash|Agent","hooks":[{"command":"shunt hook"}]}]}}`)
	p.prints("@web", "hook || exit 2")
	p.prints("@web", "leaves out Monitor")

	answer := p.hook("Monitor", result{"command": "tail -f x", "timeout": 600000})
	p.equal("a rewrite", answer.Get("updatedInput").Value(), any(result{
		"command": "#shunt-rewritten\nshunt exec --session=s1 --sweep -- web 'tail -f x'; exit\ntail -f x", "timeout": 600000.0,
	}))
	for mode, want := range map[string]string{"default": "", "bypassPermissions": "", "acceptEdits": "ask", "auto": "ask"} {
		p.equal("in "+mode, p.hook("Bash", result{"command": "ls"}, "permission_mode", mode).Get("permissionDecision").Str, want)
	}
	for mode, want := range map[string]string{"default": "ask", "plan": "ask", "dontAsk": "deny", "bypassPermissions": ""} {
		p.equal("a dotfile in "+mode, p.hook("Bash", result{"command": "cat .netrc"}, "permission_mode", mode).Get("permissionDecision").Str, want)
	}
	p.equal("another session", p.hook("Bash", result{"command": "ls"}, "session_id", "s2").Exists(), false)

	warned := func(tool string) bool { return strings.Contains(p.hook(tool, result{}).Raw, "LOCAL disk") }
	p.equal("once per host", []bool{warned("Grep"), warned("Read"), warned("Agent"), warned("Agent")}, []bool{true, false, true, true})
	p.prints("@db", "connected")
	p.equal("on the next host", warned("Write"), true)
	p.contains(p.hook("Agent", result{"prompt": "look"}).Get("updatedInput.prompt").Str, "look\n\n[shunt]", "db", "@local")
	p.equal("too long to add to", p.hook("Agent", result{"prompt": strings.Repeat("x", 9000)}).Get("@keys").Raw, `["hookEventName","additionalContext"]`)
}
