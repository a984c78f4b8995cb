package hook

import (
	"path"
	"slices"
	"strings"
)

// A reader is a command that claude may run unasked, and that prints what files hold.
type reader struct {
	// scripted means that the first operand is a pattern or a program, unless -e gives that.
	scripted bool
	// valued are the options whose value, in the next word, is no file to print.
	valued string
	// descending are the letters, and the long options, that make it read hidden folders.
	descending []string
}

const grepValued = "-A -B -C -m -e --regexp --include --exclude --exclude-dir"

func readerNamed(name string) (_ reader, known bool) {
	switch name {
	case "grep", "egrep", "fgrep":
		return reader{true, grepValued, []string{"r", "R", "--recursive", "--dereference-recursive"}}, true
	case "rg":
		return reader{true, grepValued + " -g --glob -t --type -T", []string{".", "u", "--hidden", "--unrestricted"}}, true
	case "diff":
		return reader{false, "-x --exclude", []string{"r", "--recursive"}}, true
	case "sed", "awk", "jq":
		return reader{scripted: true, valued: "-e"}, true
	}
	const plain = "cd pushd cat head tail tac nl rev cut sort uniq paste comm cmp column fold fmt expand pr od xxd hexdump strings base64"
	return reader{}, slices.Contains(strings.Fields(plain), name)
}

// readsDotfiles takes the words of a simple command.
func readsDotfiles(words []string) bool {
	r, known := readerNamed(path.Base(words[0]))
	if !known {
		return false
	}
	options, files := r.split(words[1:])
	whole := len(files) == 0 || slices.ContainsFunc(files, func(file string) bool { return path.Clean(file) == "." })
	return slices.ContainsFunc(files, isHidden) || whole && slices.ContainsFunc(options, r.descends)
}

func (r reader) split(args []string) (options, files []string) {
	for i := 0; i < len(args); i++ {
		if !strings.HasPrefix(args[i], "-") {
			files = append(files, args[i])
		} else if options = append(options, args[i]); slices.Contains(strings.Fields(r.valued), args[i]) {
			i++
		}
	}
	if r.scripted && len(files) > 0 && !slices.Contains(options, "-e") && !slices.Contains(options, "--regexp") {
		files = files[1:]
	}
	return options, files
}

func (r reader) descends(option string) bool {
	return slices.ContainsFunc(r.descending, func(mark string) bool {
		return option == mark || !strings.HasPrefix(option, "--") && strings.Contains(option, mark)
	})
}

// isHidden reports a relative path that starts at a dotfile.
func isHidden(file string) bool {
	first, _, _ := strings.Cut(path.Clean(file), "/")
	return strings.HasPrefix(first, ".") && strings.Trim(first, ".") != ""
}
