package tools

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
	"shed-ext-rc/internal/text"
)

//go:embed search.sh
var searchScript string

// search calls one of the script's functions. What that complains of is an
// error if it found nothing, and otherwise a notice.
func (p place) search(ctx context.Context, function, path string, args ...string) (printed string, notices []string, err error) {
	if path, err = p.locate(ctx, path); err != nil {
		return "", nil, err
	}
	var found bytes.Buffer
	var complaint text.Tail
	err = p.with(ctx, func(c *channel.Channel) error {
		_, err := c.Call(ctx, channel.Request{
			Script: channel.Script(files.Prelude, searchScript, function+` "$@"`), Args: append([]string{path}, args...),
			Stdin: strings.NewReader(""), Stdout: &found, Stderr: &complaint,
		})
		return err
	})
	if said := complaint.String(); err == nil && said != "" {
		if found.Len() == 0 {
			return "", nil, errors.New(said)
		}
		notices = []string{"Results may be incomplete: " + said}
	}
	return found.String(), notices, err
}

// sortedNames takes names that each end in NUL.
func sortedNames(found string, limit int, things, advice string, notices []string) *result {
	names := strings.Split(strings.TrimSuffix(found, "\x00"), "\x00")
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, "./")
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Compare(strings.ToLower(strings.TrimSuffix(a, "/")), strings.ToLower(strings.TrimSuffix(b, "/"))), strings.Compare(a, b))
	})
	if len(names) > limit {
		names, notices = names[:limit], append(notices, limitReached(limit, things)+advice)
	}
	return listing(names, notices...)
}

const refine = ", or refine pattern"

type lsArgs struct {
	On
	Path  string `json:"path,omitempty"`
	Limit int    `json:"limit,omitempty" jsonschema:"500 by default"`
}

func (s *server) ls(ctx context.Context, c call, args lsArgs) (*result, error) {
	found, notices, err := c.search(ctx, "list", args.Path)
	if found == "" || err != nil {
		return says("(empty directory)"), err
	}
	return sortedNames(found, count(args.Limit, 500), "entries", "", notices), nil
}

type findArgs struct {
	On
	Pattern string `json:"pattern" jsonschema:"such as *.go or src/**/*.test.ts"`
	Path    string `json:"path,omitempty" jsonschema:"the directory to search"`
	Limit   int    `json:"limit,omitempty" jsonschema:"1000 by default"`
}

func (s *server) find(ctx context.Context, c call, args findArgs) (*result, error) {
	limit, pattern := count(args.Limit, 1000), strings.TrimPrefix(args.Pattern, "./")
	options := []string{pattern, "--glob", "--hidden", "--color=never", "--print0", "--max-results", strconv.Itoa(min(limit, maxBytes) + 1)}
	if strings.Contains(pattern, "/") {
		// Capitals in the directory's own path must not turn fd's smart case off.
		if options = append(options, "--full-path"); pattern == strings.ToLower(pattern) {
			options = append(options, "--ignore-case")
		}
	}
	found, notices, err := c.search(ctx, "find_files", args.Path, options...)
	if found == "" || err != nil {
		return says("No files found matching pattern"), err
	}
	return sortedNames(found, limit, "results", refine, notices), nil
}
