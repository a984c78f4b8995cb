package commands

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/text"
)

// editAttempts bounds how often an edit starts over because another got in first.
const editAttempts = 50

type editRequest struct {
	Old      *string `json:"old"`
	New      *string `json:"new"`
	Expected int     `json:"expected"`
	BaseSHA  string  `json:"base_sha"`
	DryRun   bool    `json:"dry_run"`
}

// result is the line of JSON that edit prints.
type result map[string]any

func (a *app) edit(ctx context.Context, args []string) error {
	if len(args) < 3 {
		return errForms
	}
	h, err := a.resolve(args[0])
	if err != nil {
		return err
	}
	request, err := a.readEdit(args[2:])
	if _, isUsage := errors.AsType[exit](err); isUsage || errors.Is(err, errForms) {
		return err
	}
	outcome := result{}
	if err == nil {
		a.record(h, "edit", args[1])
		err = h.with(ctx, func(c *channel.Channel) (err error) {
			for range editAttempts {
				outcome, err = a.editOnce(ctx, h, c, args[1], request)
				if !errors.Is(err, files.ErrConflict) {
					break
				}
			}
			return err
		})
	}
	if err != nil {
		outcome["status"], outcome["message"] = "error", err.Error()
	}
	if err := text.WriteJSON(a.stdout, outcome); err != nil || outcome["status"] == "ok" {
		return err
	}
	if statusOf(err) == sshconn.ExitFailed {
		return exit{status: sshconn.ExitFailed}
	}
	return exit{status: exitFailed}
}

// loneSurrogate is half of a character, which the decoder would replace without a word.
func loneSurrogate(payload []byte) bool {
	escapes := regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\ud[89a-f]..|\\.`).FindAll(payload, -1)
	return slices.ContainsFunc(escapes, func(escape []byte) bool { return len(escape) == len(`\ud800`) })
}

func decodeEdit(stdin io.Reader, request *editRequest) error {
	limit, err := files.Limit()
	if err != nil {
		return err
	}
	most := 2 * min(limit, math.MaxInt64/4) // an old text and a new one
	payload, err := io.ReadAll(io.LimitReader(stdin, most+1))
	switch {
	case err != nil:
	case int64(len(payload)) > most:
		return fmt.Errorf("stdin is over the limit of %d bytes; use `shunt cp`, or raise %s", most, files.LimitKey)
	case !utf8.Valid(payload) || loneSurrogate(payload):
		err = errors.New("it is not UTF-8; for other encodings, use checkout and commit")
	default:
		// A misspelt dry_run or base_sha must not become a write without it.
		decoder := json.NewDecoder(strings.NewReader(text.WithoutBOM(string(payload))))
		decoder.DisallowUnknownFields()
		if err = decoder.Decode(request); err == nil && decoder.More() {
			err = errors.New("more follows the first edit")
		}
	}
	if err != nil {
		return fmt.Errorf(`stdin must be JSON such as {"old": "a", "new": "b"}, perhaps with expected, base_sha and dry_run: %w`, err)
	}
	return nil
}

// readEdit takes OLD and NEW by their place, so that either may start with a hyphen.
func (a *app) readEdit(args []string) (editRequest, error) {
	request, options := editRequest{Expected: 1}, args
	fromStdin := slices.Contains(args, "--stdin") && !slices.ContainsFunc(args, func(arg string) bool { return arg != "--stdin" && arg != "--dry-run" })
	if fromStdin {
		flag(&options, "--stdin")
		if err := decodeEdit(a.stdin, &request); err != nil {
			return request, err
		}
	} else if len(args) >= 2 {
		if slices.ContainsFunc(args[:2], regexp.MustCompile(`^--(dry-run|stdin|expected(=.*)?)$`).MatchString) {
			return request, usage("give OLD and NEW before any option; for a text that is one of edit's options, use --stdin")
		}
		request.Old, request.New, options = &args[0], &args[1], args[2:]
	}
	expected, err := strconv.Atoi(option(&options, "--expected", strconv.Itoa(request.Expected)))
	request.Expected, request.DryRun = expected, flag(&options, "--dry-run") || request.DryRun
	switch {
	case len(options) > 0:
		return request, errForms
	case err != nil:
		return request, usage("--expected takes a number")
	case request.Old == nil || request.New == nil || *request.Old == "" || expected < 1:
		return request, errors.New("give old, which must not be empty, and new; expected must be 1 or more")
	}
	return request, nil
}

func (a *app) editOnce(ctx context.Context, h host, c *channel.Channel, path string, request editRequest) (result, error) {
	var file *files.File
	var err error
	progress := a.progress("reading " + path)
	if request.DryRun { // the hash that it would have takes all of it
		file, err = files.Fetch(ctx, c, path, progress)
	} else {
		file, err = files.FetchAround(ctx, c, path, []byte(*request.Old), progress)
	}
	if progress.done(); err != nil {
		return result{}, err
	}
	splices, count, normalized := file.Replace([]byte(*request.Old), []byte(*request.New), request.Expected)
	switch {
	case request.BaseSHA != "" && !strings.EqualFold(request.BaseSHA, file.SHA):
		return result{
			"status": "conflict", "resolved_path": file.Path, "current_sha": file.SHA, "base_sha": request.BaseSHA,
			"hint": "the file has changed since it was read; read it again",
		}, nil
	case count == 0 && bytes.HasPrefix(file.Data, []byte("\xff\xfe")):
		return result{"status": "not_found", "resolved_path": file.Path, "hint": "the file is UTF-16; use checkout and commit"}, nil
	case count == 0:
		return result{"status": "not_found", "resolved_path": file.Path, "hint": "old must match exactly, white space included; see `shunt read`"}, nil
	case count != request.Expected:
		return result{
			"status": "ambiguous", "resolved_path": file.Path, "count": count, "expected": request.Expected,
			"hint": "add context to old, or set expected to the count",
		}, nil
	}
	write := file.Rewrite(splices)
	outcome := result{
		"status": "ok", "resolved_path": file.Path, "count": count, "normalized": normalized,
		"diff": file.Diff(splices).Unified(file.Path, file.Path+" (edited)"),
	}
	if request.DryRun {
		outcome["dry_run"], outcome["new_sha"] = true, files.Sum(write.Data)
		return outcome, nil
	}
	written, err := a.write(ctx, h, c, write)
	if written.SHA == "" {
		return result{}, err
	}
	if outcome["new_sha"], outcome["verified"] = written.SHA, written.Verified; len(written.Warnings) > 0 {
		outcome["warnings"] = written.Warnings
	}
	return outcome, err
}

func (a *app) write(ctx context.Context, h host, c *channel.Channel, w files.Write) (files.Written, error) {
	progress := a.progress("writing " + w.Path)
	defer progress.done()
	w.Progress = progress
	return w.Do(ctx, c, h.Target)
}
