package tools

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// locate is interpret for a file that should exist, and also finds it under the
// name that macOS gives what a model types: a screenshot's, above all.
func (p place) locate(ctx context.Context, path string) (string, error) {
	path, err := p.interpret(ctx, path)
	if err != nil {
		return "", err
	}
	spellings := []string{path}
	for _, respell := range []func(string) string{
		strings.NewReplacer(" AM.", "\u202fAM.", " PM.", "\u202fPM.", " am.", "\u202fam.", " pm.", "\u202fpm.").Replace,
		strings.NewReplacer("'", "’").Replace, norm.NFD.String,
	} {
		if respell(path) != path {
			for _, spelling := range spellings {
				spellings = append(spellings, respell(spelling))
			}
		}
	}
	if len(spellings) == 1 {
		return path, nil
	}
	for _, spelling := range spellings {
		if found, err := p.exists(ctx, spelling); found || err != nil {
			return spelling, err
		}
	}
	return path, nil
}

func (p place) exists(ctx context.Context, path string) (bool, error) {
	found, err := p.output(ctx, `[ ! -e "$f" ] || echo yes`, path)
	return len(found) > 0, err
}

// interpret turns a path as a model writes it into one for the host's scripts. A
// leading @ and odd spaces are dropped only if that is what makes a name exist.
func (p place) interpret(ctx context.Context, path string) (string, error) {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, strings.TrimPrefix(path, "@"))
	if strings.HasPrefix(plain, "file://") {
		link, err := url.Parse(plain)
		if err != nil || link.Host != "" && link.Host != "localhost" {
			return "", fmt.Errorf("%s is not a file URL on this host; give a path, and the host apart", path)
		}
		if strings.ContainsAny(plain, "#?") {
			return "", fmt.Errorf("a # or ? ends the path in the URL %s; give a plain path", path)
		}
		return link.Path, nil
	}
	if plain == path {
		return p.anchor(path), nil
	}
	// The first name that differs decides, since the file itself may be new.
	written, plainer, n := strings.Split(path, "/"), strings.Split(plain, "/"), 1
	for written[n-1] == plainer[n-1] {
		n++
	}
	for _, names := range [][]string{written, plainer} {
		if found, err := p.exists(ctx, p.anchor(strings.Join(names[:n], "/"))); found || err != nil {
			return p.anchor(strings.Join(names, "/")), err
		}
	}
	return p.anchor(path), nil
}

func (p place) anchor(path string) string {
	if path = cmp.Or(path, "."); p.cwd == "" || path[0] == '/' || path == "~" || strings.HasPrefix(path, "~/") {
		return path
	}
	return p.cwd + "/" + path
}
