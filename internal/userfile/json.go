package userfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"syscall"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

const lockSuffix = ".shed-ext-rc.lock"

// EditJSON lets edit change the JSON object in the file at path, under a lock.
// Every byte that edit does not change survives, and nothing is written if it
// changes none or fails. A missing or blank file counts as {}; anything else
// that is not one object in strict JSON is an error.
func EditJSON(ctx context.Context, path string, edit func(root Object) error) error {
	if err := editJSON(ctx, path, edit); err != nil {
		return fmt.Errorf("edit %s: %w", path, err)
	}
	return nil
}

func editJSON(ctx context.Context, path string, edit func(Object) error) error {
	// Resolved first, so that every link to a file leads to the same lock.
	path, err := resolve(path, maxLinks)
	if err != nil {
		return err
	}
	unlock, lockErr := Lock(ctx, path+lockSuffix)
	switch {
	case lockErr == nil:
		defer unlock()
	case errors.Is(lockErr, fs.ErrPermission), errors.Is(lockErr, syscall.EROFS):
		// A file in a read-only place may already say what edit wants.
	default:
		return lockErr
	}

	data, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, changed, err := apply(data, edit)
	if err != nil || !changed {
		return err
	}
	if lockErr != nil {
		return lockErr
	}
	return write(path, edited, 0o600)
}

// apply runs edit on the content of a file.
func apply(data []byte, edit func(Object) error) (edited []byte, changed bool, err error) {
	if !utf8.Valid(data) {
		return nil, false, errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	text := bytes.TrimPrefix(data, []byte("\uFEFF"))
	bom := data[:len(data)-len(text)]
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + newline)
	}

	tree, err := parseStrict(text)
	if err != nil {
		return nil, false, err
	}
	root, ok := tree.Value.(*hujson.Object)
	if !ok {
		return nil, false, errors.New("not a JSON object")
	}
	var setErr error
	err = edit(Object{node: root, outer: layout{gap: newline, step: "  ", colon: " "}, setErr: &setErr})
	if err := errors.Join(err, setErr); err != nil {
		return nil, false, err
	}
	packed := tree.Pack()
	return slices.Concat(bom, packed), !bytes.Equal(packed, text), nil
}

// parseStrict is hujson.Parse without its comments and trailing commas.
func parseStrict(text []byte) (hujson.Value, error) {
	err := json.Unmarshal(text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n"))
		return hujson.Value{}, fmt.Errorf("malformed JSON on line %d: %w", line, err)
	}
	return hujson.Parse(text)
}
