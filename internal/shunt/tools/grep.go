package tools

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

type grepArgs struct {
	On
	Pattern    string `json:"pattern" jsonschema:"a regular expression, unless literal"`
	Path       string `json:"path,omitempty" jsonschema:"the file or directory to search"`
	Glob       string `json:"glob,omitempty" jsonschema:"search only files that match this, such as *.go"`
	IgnoreCase bool   `json:"ignoreCase,omitempty"`
	Literal    bool   `json:"literal,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"lines to show around each match"`
	Limit      int    `json:"limit,omitempty" jsonschema:"how many matches; 100 by default"`
}

const maxLineRunes = 500

func (s *server) grep(ctx context.Context, c call, args grepArgs) (*result, error) {
	limit, around := count(args.Limit, 100), min(count(args.Context, 0), maxLines)
	// That many lines hold one match too many, or more than a result has room for.
	lines := min(2*(limit+1)*(2*around+1), maxBytes/4)
	options := []string{
		strconv.Itoa(lines), "--no-config", "--hidden", "--color=never", "--null", "--with-filename", "--no-heading", "--line-number",
		"--no-context-separator", "--max-columns=" + strconv.Itoa(4*maxLineRunes+4), "--max-columns-preview", "--context=" + strconv.Itoa(around),
	}
	for option, wanted := range map[string]bool{"--ignore-case": args.IgnoreCase, "--fixed-strings": args.Literal, "--glob=" + strings.TrimPrefix(args.Glob, "./"): args.Glob != ""} {
		if wanted {
			options = append(options, option)
		}
	}
	found, notices, err := c.search(ctx, "search", args.Path, append(options, "--", args.Pattern)...)
	if found == "" || err != nil {
		return says("No matches found"), err
	}
	hits, binary := readHits(found)
	if binary {
		notices = append(notices, "Some files were searched only up to a NUL byte. Give one as path to search all of it")
	}
	return formatHits(hits, limit, around, notices), nil
}

type hit struct {
	path string
	line int
	// mark is ":" for a match, and "-" for its context.
	mark, text string
}

// readHits takes rg's "PATH\0LINE:TEXT", and its warnings, which have no NUL.
func readHits(found string) (hits []hit, binary bool) {
	warning := regexp.MustCompile(`(?s)^.*: WARNING: stopped searching binary file [^\n]*\n`)
	for found != "" {
		path, rest, _ := strings.Cut(found, "\x00")
		if said := warning.FindString(path); said != "" {
			path, binary = path[len(said):], true
		}
		var line string
		line, found, _ = strings.Cut(rest, "\n")
		end := strings.IndexAny(line, ":-")
		if number, err := strconv.Atoi(line[:max(0, end)]); err == nil {
			hits = append(hits, hit{strings.TrimPrefix(path, "./"), number, line[end : end+1], strings.TrimSuffix(line[end+1:], "\r")})
		}
	}
	return hits, binary
}

func formatHits(hits []hit, limit, around int, notices []string) *result {
	matches, last := 0, hit{}
	if extra := slices.IndexFunc(hits, func(h hit) bool {
		if h.mark == ":" {
			if matches++; matches <= limit {
				last = h
			}
		}
		return matches > limit
	}); extra >= 0 {
		for hits = hits[:extra]; hits[len(hits)-1].path != last.path || hits[len(hits)-1].line > last.line+around; {
			hits = hits[:len(hits)-1]
		}
		notices = append(notices, limitReached(limit, "matches")+refine)
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return strings.Compare(a.path, b.path) })
	rows, shortened := make([]string, len(hits)), false
	for i, h := range hits {
		if runes := []rune(h.text); len(runes) > maxLineRunes {
			h.text, shortened = string(runes[:maxLineRunes])+"... [truncated]", true
		}
		rows[i] = fmt.Sprintf("%s%s%d%[2]s %[4]s", h.path, h.mark, h.line, h.text)
	}
	if shortened {
		notices = append(notices, fmt.Sprintf("Some lines truncated to %d chars. Use read tool to see full lines", maxLineRunes))
	}
	return listing(rows, notices...)
}
