package tools

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

type readArgs struct {
	On
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"the first line to read, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"how many lines to read"`
}

// pageScript prints the number of newlines, the last byte, and then the page.
const pageScript = `[ -e "$f" ] || fail "$f: No such file or directory"
[ -f "$f" ] || fail "$f: not a regular file"
wc -l <"$f" || exit
tail -c 1 "$f"
tail -n "+$1" "$f" | head -n "$2" | head -c "$3"`

func (s *server) read(ctx context.Context, c call, args readArgs) (*result, error) {
	path, err := c.locate(ctx, args.Path)
	if err != nil {
		return nil, err
	}
	first := count(args.Offset, 1)
	reply, err := c.output(ctx, pageScript, path, strconv.Itoa(first), strconv.Itoa(min(count(args.Limit, maxLines), maxLines)), strconv.Itoa(maxBytes+2))
	if err != nil {
		return nil, err
	}
	counted, page, _ := bytes.Cut(reply, []byte("\n"))
	total, _ := strconv.Atoi(strings.TrimSpace(string(counted)))
	if len(page) > 0 {
		if page[0] != '\n' {
			total++
		}
		page = page[1:]
	}
	if first == 1 && isImage(page) {
		return readImage(ctx, c.place, path)
	}
	if first > max(total, 1) {
		return nil, fmt.Errorf("Offset %d is beyond end of file (%d lines total)", first, total)
	}
	return says(paginate(asUTF8(page), first, total, args)), nil
}

func paginate(page string, first, total int, args readArgs) string {
	lines, cut := slices.Collect(strings.Lines(page)), ""
	if len(strings.TrimSuffix(page, "\n")) > maxBytes {
		lines, cut = slices.Collect(strings.Lines(page[:strings.LastIndexByte(page[:maxBytes+1], '\n')+1])), " ("+maxBytesText+" limit)"
	}
	next, text := first+len(lines), strings.TrimSuffix(strings.Join(lines, ""), "\n")
	switch {
	case cut != "" && len(lines) == 0:
		return fmt.Sprintf("[Line %d exceeds %s limit. Use bash: sed -n '%[1]dp' %[3]s | head -c %[4]d]", first, maxBytesText, shellescape.Quote(args.Path), maxBytes)
	case next > total:
		return page
	case len(lines) == args.Limit:
		return withNotice(text, fmt.Sprintf("%d more lines in file. Use offset=%d to continue.", total-next+1, next))
	default:
		return withNotice(text, fmt.Sprintf("Showing lines %d-%d of %d%s. Use offset=%d to continue.", first, next-1, total, cut, next))
	}
}
