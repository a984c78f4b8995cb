package hook

import (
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
			words := pastWrappers(literals(node.Args))
			if len(words) > 0 && path.Base(words[0]) == program {
				l.callsShunt, l.callsExec = true, l.callsExec || len(words) > 1 && words[1] == ExecCommand
			}
			if l.irreversible == "" {
				l.irreversible = irreversible(words)
			}
		case *syntax.Redirect:
			if l.irreversible == "" && truncates(node) {
				l.irreversible = ">"
			}
		case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ExtGlob:
			runsMore = true
		case *syntax.ParamExp: // ${x@P} and ${x[...]} can run commands
			runsMore = runsMore || int(node.End().Offset()-node.Pos().Offset()) > len("${}")+len(node.Param.Value)
		}
	}
	l.isOneShuntCall = !runsMore && len(file.Stmts) == 1 && isShunt(file.Stmts[0])
	return l
}

func isShunt(statement *syntax.Stmt) bool {
	call, simple := statement.Cmd.(*syntax.CallExpr)
	if !simple || statement.Background || len(call.Assigns) > 0 {
		return false
	}
	name := literals(call.Args)[0]
	return name == program || name == Self()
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

func irreversible(words []string) string {
	if len(words) == 0 {
		return ""
	}
	name, _, _ := strings.Cut(path.Base(words[0]), ".") // as in mkfs.ext4
	with := func(arguments ...string) string {
		if i := slices.IndexFunc(words[1:], func(word string) bool { return slices.Contains(arguments, word) }); i >= 0 {
			return name + " " + words[1+i]
		}
		return ""
	}
	switch name {
	case "rm", "rmdir", "mv", "dd", "shred", "truncate", "mkfs", "wipefs", "reboot", "poweroff", "halt", "shutdown":
		return name
	case "chown", "chmod":
		if slices.ContainsFunc(words, regexp.MustCompile(`^(-[a-z]*R[a-zA-Z]*|--recursive)$`).MatchString) {
			return name + " -R"
		}
	case "find":
		return with("-delete", "rm")
	case "git":
		return with("clean", "--hard")
	case "docker":
		return with("rm", "rmi", "prune")
	}
	return ""
}

func truncates(r *syntax.Redirect) bool {
	return (r.Op == syntax.RdrOut || r.Op == syntax.RdrAll || r.Op == syntax.RdrClob) &&
		!slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, literals([]*syntax.Word{r.Word})[0])
}
