package hook

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"shed-ext-rc/internal/shunt/audit"
	"shed-ext-rc/internal/shunt/config"
)

const (
	// ExecCommand is what a routed command is handed to.
	ExecCommand = "exec"
	marker      = "#shunt-rewritten"
	// maxCommand leaves room, in the 128 KiB that Linux allows one argument, for a
	// rewrite that holds the command twice, quoted by us and again by claude.
	maxCommand = 60_000
)

// say takes the command away, and has a sentence printed in its place.
func (c *call) say(format string, args ...any) reply {
	return reply{Decision: "allow", Input: c.with("command", "echo "+shellescape.Quote("[shunt] "+fmt.Sprintf(format, args...)))}
}

func (c *call) route(s state) (reply, error) {
	command, ok := c.text("command")
	routing := s.routing()
	switch {
	case !ok && c.Tool == routedTools[0]:
		return reply{}, errors.New("the hook's input has no command")
	case !ok:
		return c.warnOfLocalDisk(s), nil // it watches something other than a command
	case strings.HasPrefix(strings.TrimSpace(command), "@"):
		return c.control(s, strings.TrimSpace(command)), nil
	}
	line := parse(command)
	switch {
	// A rule that lets our rewrites through would let these through too.
	case line.callsExec, strings.HasPrefix(command, marker):
		return reply{}, errors.New("only the hook may write `shunt exec` or " + marker + "; write the plain command, or use `shunt run`")
	case routing == local:
		return s.remindOfLocal(), nil
	case line.isOneShuntCall:
		return reply{}, nil
	case line.callsShunt:
		return c.say("nothing was run: shunt runs HERE and the rest of that line would too, while the session is routed away. " +
			"Give shunt a command of its own, with no ; & | [ or $(...) outside quotes"), nil
	case routing == unknown:
		return c.say("nothing was run: %s", s.whyUnknown()), nil
	case strings.Contains(command, "\x00") || len(command)+12*strings.Count(command, "'") > maxCommand:
		return c.say("nothing was run: a routed command may have about %d bytes, a single quote counting as 13, and no NUL; write it to a file, and `shunt cp` that", maxCommand), nil
	}
	return c.rewrite(s, routing, command, line), nil
}

func (s state) remindOfLocal() reply {
	if stood, _ := s.spendTicket(local); stood {
		return reply{Context: "[shunt] first command since @local: it runs HERE, on the local machine."}
	}
	return reply{}
}

// rewrite gives no decision, and leaves the original after the exit, where it
// never runs but the user's permission rules still see it.
func (c *call) rewrite(s state, alias, command string, l line) reply {
	settings, err := config.Load(s.dir)
	if err == nil {
		_, err = settings.Host(alias)
	}
	if err != nil {
		return c.say("nothing was run: this session is routed to %s, but: %v. Mend that (see `shunt hosts`), or run @local", alias, err)
	}
	words := []string{Self(), ExecCommand, "--session=" + s.session}
	if os.Getenv(config.DirKey) != "" {
		words = append(words, "--conf="+s.dir)
	}
	var notes []string
	if stood, spent := s.spendTicket(alias); stood {
		if notes = append(notes, "[shunt] first command since the switch: it runs THERE, on "+alias+"."); spent {
			words = append(words, "--sweep")
		}
	}
	if l.irreversible != "" {
		notes = append(notes, fmt.Sprintf("[shunt] `%s` cannot be undone, and this runs on %s, not on the local machine.", l.irreversible, alias))
	}
	s.keep(activeFile, alias)
	audit.Append(s.dir, settings, s.session, alias, command)

	rewritten := marker + "\n" + shellescape.QuoteCommand(append(words, "--", alias, command)) + "; exit\n" + command
	answer := reply{Input: c.with("command", rewritten), Context: strings.Join(notes, "\n")}
	answer.Decision, answer.Reason = c.judge(alias, l)
	return answer
}

// judge steps in where claude would let a command through for what it would do to
// the project, while on the host it may start in the login directory.
func (c *call) judge(alias string, l line) (decision, reason string) {
	switch {
	case c.Mode == "acceptEdits", c.Mode == "auto":
		return "ask", "This runs on " + alias + ", where " + c.Mode + " mode cannot judge it."
	case c.Mode == "bypassPermissions", !l.reachesDotfiles:
		return "", ""
	case c.Mode == "dontAsk":
		decision = "deny"
	default:
		decision = "ask"
	}
	return decision, "This may read hidden files in the login directory of " + alias + ". Rules for paths can judge it only by a full path."
}

// Self is our plain name if that finds us, since permission rules go by it.
func Self() string {
	path, _ := os.Executable()
	found, _ := exec.LookPath(program)
	ours, _ := os.Stat(path)
	if theirs, _ := os.Stat(found); os.SameFile(ours, theirs) {
		return program
	}
	return path
}
