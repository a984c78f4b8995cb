package hook

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const program = "shunt"

// line is what the hook needs to know of a command.
type line struct {
	callsShunt, callsExec bool
	// isOneShuntCall means that running it here would run nothing but shunt.
	isOneShuntCall bool
	// irreversible names its first step that cannot be undone.
	irreversible string
	// reachesDotfiles means that it may read those of its directory, where a login keeps its secrets.
	reachesDotfiles bool
}

func parse(command string) (l line) {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil { // another shell may yet run it
		return line{
			callsShunt: regexp.MustCompile(`^\s*shunt\s`).MatchString(command),
			callsExec:  regexp.MustCompile(`\bshunt\s+exec\b`).MatchString(command),
		}
	}
	runsMore := false
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.CallExpr:
			l.see(literals(node.Args))
			runsMore = runsMore || slices.ContainsFunc(node.Args, maySubscript)
		case *syntax.Redirect:
			runsMore = runsMore || maySubscript(node.Word) || node.N != nil && strings.HasPrefix(node.N.Value, "{")
			l.reachesDotfiles = l.reachesDotfiles || node.Op == syntax.RdrIn && isHidden(literals([]*syntax.Word{node.Word})[0])
			if l.irreversible == "" && truncates(node) {
				l.irreversible = ">"
			}
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
			runsMore = true
		case *syntax.ParamExp: // ${x@P} and ${x[...]} can run commands
			runsMore = runsMore || int(node.End().Offset()-node.Pos().Offset()) > len("${}")+len(node.Param.Value) ||
				strings.HasPrefix(command[node.End().Offset():], "[")
		}
	}
	l.isOneShuntCall = !runsMore && len(file.Stmts) == 1 && isShunt(file.Stmts[0])
	return l
}

// see takes the words of one simple command.
func (l *line) see(words []string) {
	// Claude looks past more wrappers than we could keep up with.
	for i := 1; i < len(words); i++ {
		l.callsExec = l.callsExec || path.Base(words[i-1]) == program && words[i] == ExecCommand
	}
	if words = pastWrappers(words); len(words) > 0 {
		l.callsShunt, l.irreversible = l.callsShunt || isUs(words[0]), cmp.Or(l.irreversible, irreversible(words))
		l.reachesDotfiles = l.reachesDotfiles || readsDotfiles(words)
	}
}

func isUs(name string) bool { return name == program || path.Base(name) == program && name == Self() }

// maySubscript reports a bracket outside quotes. Shells evaluate a subscript, even a quoted one.
func maySubscript(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		plain, ok := part.(*syntax.Lit)
		return ok && strings.Contains(plain.Value, "[")
	})
}

func isShunt(statement *syntax.Stmt) bool {
	call, simple := statement.Cmd.(*syntax.CallExpr)
	if !simple || statement.Background || len(call.Assigns) > 0 {
		return false
	}
	return isUs(literals(call.Args)[0])
}

// literals returns words without their quotes and their expansions.
func literals(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		for _, part := range word.Parts {
			texts[i] += literal(part)
		}
	}
	return texts
}

func literal(part syntax.WordPart) (text string) {
	switch part := part.(type) {
	case *syntax.Lit:
		return strings.ReplaceAll(part.Value, `\`, "")
	case *syntax.SglQuoted:
		return part.Value
	case *syntax.DblQuoted:
		return literals([]*syntax.Word{{Parts: part.Parts}})[0]
	default:
		return "$"
	}
}

// wrappers run their arguments. Each has the options of its own that take a value.
var wrappers = map[string]string{
	"sudo": "ugCDhpRT", "doas": "uC", "env": "uCS", "xargs": "InLPsdEa", "nice": "n", "ionice": "cn", "timeout": "sk", "stdbuf": "ioe",
	"nohup": "", "command": "", "exec": "a", "time": "", "setsid": "", "builtin": "",
}

// pastWrappers returns the words from the one in command position.
func pastWrappers(words []string) []string {
	for len(words) > 0 {
		valued, wraps := wrappers[path.Base(words[0])]
		if !wraps || words[0] == "command" && len(words) > 1 && strings.EqualFold(words[1], "-v") {
			break
		}
		// Past its options, assignments and numbers.
		for words = words[1:]; len(words) > 0 && (strings.IndexAny(words[0], "-0123456789") == 0 || strings.Contains(words[0], "=")); words = words[1:] {
			if option := words[0]; len(words) > 1 && len(option) == 2 && option[0] == '-' && strings.Contains(valued, option[1:]) {
				words = words[1:]
			}
		}
	}
	return words
}
