package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

// editAttempts bounds how often an edit starts over because another program wrote first.
const editAttempts = 5

// commit sees a write through even if the call is cancelled, since the next in
// the queue must not start beside it.
func (c call) commit(ctx context.Context, tool string, w files.Write) (warnings string, err error) {
	err = c.with(ctx, func(open *channel.Channel) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		c.record(tool, w.Path)
		written, err := w.Do(context.WithoutCancel(ctx), open, c.target)
		warnings = strings.Join(written.Warnings, ". ")
		return err
	})
	return warnings, err
}

type writeArgs struct {
	On
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (s *server) write(ctx context.Context, c call, args writeArgs) (*result, error) {
	if strings.HasSuffix(args.Path, "/") {
		return nil, fmt.Errorf("%s names a directory; give a file's path, or use mkdir", args.Path)
	}
	path, err := c.interpret(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	// To guess wrong would replace another file.
	if strings.HasPrefix(args.Path, "@") && path != c.anchor(args.Path) {
		return nil, fmt.Errorf("%s may mean %s or ./%[1]s; give one of those", args.Path, args.Path[1:])
	}
	var file *files.File
	err = c.with(ctx, func(open *channel.Channel) (err error) {
		file, err = files.Identify(ctx, open, path)
		return err
	})
	if err != nil {
		return nil, err
	}
	var warnings string
	err = s.queue.hold(ctx, c.target, file, func() (err error) {
		warnings, err = c.commit(ctx, "write", files.Write{Path: file.Path, Data: []byte(args.Content)})
		return err
	})
	return says(withNotice("Successfully wrote to "+args.Path, warnings)), err
}

type block struct {
	OldText string `json:"oldText"`
	NewText string `json:"newText"`
}

type editArgs struct {
	On
	Path  string  `json:"path"`
	Edits []block `json:"edits"`
}

func (s *server) edit(ctx context.Context, c call, args editArgs) (*result, error) {
	path, err := c.locate(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	if len(args.Edits) == 0 {
		return nil, errors.New("edits must hold at least one {oldText, newText}")
	}
	// Reading names the file for the queue, and unless a turn ends meanwhile it need not be repeated.
	before := s.queue.progress()
	file, err := c.fetchFor(ctx, path, args.Edits)
	if err != nil {
		return nil, err
	}
	var r *result
	err = s.queue.hold(ctx, c.target, file, func() (err error) {
		for attempt := range editAttempts {
			if attempt > 0 || s.queue.progress() != before {
				if file, err = c.fetchFor(ctx, file.Path, args.Edits); err != nil {
					return err
				}
			}
			if r, err = c.apply(ctx, file, args); !errors.Is(err, files.ErrConflict) {
				break
			}
		}
		return err
	})
	return r, err
}

// fetchFor moves only a part of a large file, if that is sure to be enough.
func (p place) fetchFor(ctx context.Context, path string, edits []block) (file *files.File, err error) {
	err = p.with(ctx, func(c *channel.Channel) error {
		if needle := []byte(edits[0].OldText); len(edits) == 1 && len(needle) > 0 {
			if file, err = files.FetchAround(ctx, c, path, needle, nil); err != nil || file.Whole() {
				return err
			}
			if _, exact, _ := file.Replace(needle, nil, 1); exact > 0 {
				return nil
			}
		}
		file, err = files.Fetch(ctx, c, path, nil)
		return err
	})
	return file, err
}

func (c call) apply(ctx context.Context, file *files.File, args editArgs) (*result, error) {
	splices, err := match(file, args)
	if err != nil {
		return nil, err
	}
	diff := file.Diff(splices)
	if diff.Empty() {
		return nil, fmt.Errorf("No changes made to %s. The replacement produced identical content.", args.Path)
	}
	warnings, err := c.commit(ctx, "edit", file.Rewrite(splices))
	r := says(withNotice(fmt.Sprintf("Successfully replaced %d block(s) in %s.", len(splices), args.Path), warnings))
	// These are for a person's screen, so they stay out of what the model reads.
	r.Meta = map[string]any{"details": map[string]string{"diff": numbered(diff), "patch": diff.Unified(args.Path, args.Path)}}
	return r, err
}

// numbered is a diff with a number on each line.
func numbered(diff files.Diff) string {
	width := 0
	for _, hunk := range diff.Hunks {
		width = len(fmt.Sprint(max(hunk.From, hunk.To) + len(hunk.Lines)))
	}
	var rows []string
	for i, hunk := range diff.Hunks {
		if i > 0 {
			rows = append(rows, strings.Repeat(" ", width+2)+"...")
		}
		for _, line := range hunk.Lines {
			number := hunk.From
			if line.Kind == udiff.Insert {
				number = hunk.To
			} else {
				hunk.From++
			}
			if line.Kind != udiff.Delete {
				hunk.To++
			}
			rows = append(rows, fmt.Sprintf("%s%*d %s", files.Mark(line.Kind), width, number, strings.TrimRight(line.Content, "\r\n")))
		}
	}
	if diff.Cut {
		rows = append(rows, files.CutNotice)
	}
	return strings.Join(rows, "\n")
}
