package hook

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// irreversible names a command that cannot be undone.
func irreversible(words []string) string {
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
