package hook

import (
	"path"
	"slices"
	"strings"
)

// isHidden reports a relative path that starts at a dotfile, alone or as an option's value.
func isHidden(word string) bool {
	if _, value, found := strings.Cut(word, "="); found && strings.HasPrefix(word, "--") {
		word = value
	}
	first, _, _ := strings.Cut(path.Clean(word), "/")
	return strings.HasPrefix(first, ".") && strings.Trim(first, ".") != ""
}

// searchesDotfiles reports a search that descends into all of the current directory.
func searchesDotfiles(words []string) bool {
	var short, long, operands []string
	for _, word := range words[1:] {
		switch {
		case strings.HasPrefix(word, "--"):
			long = append(long, word)
		case strings.HasPrefix(word, "-"):
			short = append(short, word)
		case strings.Trim(word, "0123456789") != "": // a number is some option's
			operands = append(operands, path.Clean(word))
		}
	}
	if len(operands) > 1 && !slices.Contains(operands, ".") {
		return false
	}
	letters := strings.Join(short, "")
	has := func(ending string) bool {
		return slices.ContainsFunc(long, func(option string) bool { return strings.HasSuffix(option, ending) })
	}
	switch path.Base(words[0]) {
	case "grep", "egrep", "fgrep", "diff":
		return strings.ContainsAny(letters, "rR") || has("recursive") || has("recurse")
	case "rg":
		return strings.ContainsAny(letters, ".u") || has("-hidden") || has("unrestricted")
	default:
		return false
	}
}
