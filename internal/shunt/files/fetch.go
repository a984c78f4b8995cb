// Package files reads and changes files through a channel. All matching and
// diffing happens here; the far side only hashes, splices and renames.
package files

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/channel"
)

// Prelude starts a script whose first argument is a path: see prelude.sh.
//
//go:embed prelude.sh
var Prelude string

var (
	//go:embed fetch.sh
	fetchScript string
	//go:embed identify.sh
	identifyScript string
)

// The exit statuses that the scripts share with us.
const (
	exitIncomplete = 25
	exitTooLarge   = 27
)

const (
	// LimitKey is the variable that changes the size limit.
	LimitKey     = "SHUNT_EDIT_MAX_BYTES"
	defaultLimit = 64 << 20
	// maxExcerpt is where fetch.sh cuts the lines around matches.
	maxExcerpt = 1 << 20
)

// Limit is the size of the largest file that is fetched or written.
func Limit() (int64, error) {
	limit, err := strconv.ParseInt(cmp.Or(os.Getenv(LimitKey), strconv.Itoa(defaultLimit)), 10, 64)
	if err != nil || limit <= 0 {
		return 0, fmt.Errorf("%s must be a number of bytes, not %q", LimitKey, os.Getenv(LimitKey))
	}
	return limit, nil
}

// CheckSize refuses a file past the Limit.
func CheckSize(size int64) error {
	limit, err := Limit()
	if err == nil && size > limit {
		return tooLarge(size, limit)
	}
	return err
}

func tooLarge(size any, limit int64) error {
	return fmt.Errorf("the file has %v bytes, over the limit of %d; use `shunt cp`, or raise %s", size, limit, LimitKey)
}

// File is a file at one moment.
type File struct {
	// Path has its symlinks resolved, and Inode names its device too.
	Path, Inode string
	Size        int
	SHA         string
	// Data is all of it, unless only excerpts were fetched.
	Data     []byte
	excerpts []excerpt
}

// Whole reports whether Data is all of the file.
func (f *File) Whole() bool { return len(f.Data) == f.Size }

// excerpt is a run of whole lines.
type excerpt struct {
	offset, line int
	data         []byte
}

// Sum is the hash that all locks and checks use.
func Sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Fetch reads a whole file. progress, unless nil, is shown what arrives.
func Fetch(ctx context.Context, c *channel.Channel, path string, progress io.Writer) (*File, error) {
	return fetch(ctx, c, path, nil, 0, progress)
}

// Identify returns a file's Path and, if it exists, its Inode.
func Identify(ctx context.Context, c *channel.Channel, path string) (*File, error) {
	reply, err := c.Output(ctx, channel.Request{Script: channel.Script(Prelude, identifyScript), Args: []string{path}})
	inode, resolved, _ := strings.Cut(string(reply), " ")
	return &File{Path: resolved, Inode: inode}, err
}

// fetch may return, of a large file, only the lines that hold a text and some
// lines around them.
func fetch(ctx context.Context, c *channel.Channel, path string, line []byte, around int, progress io.Writer) (*File, error) {
	limit, err := Limit()
	if err != nil {
		return nil, err
	}
	var reply bytes.Buffer
	request := channel.Request{
		Script: channel.Script(Prelude, fetchScript), Stdout: &reply,
		Args: []string{path, fmt.Sprint(limit), string(line), strconv.Itoa(around)},
	}
	if progress != nil {
		request.Stdout = io.MultiWriter(&reply, progress)
	}
	_, err = c.Output(ctx, request)
	if failure, ok := errors.AsType[*channel.ExitError](err); ok && failure.Status == exitTooLarge {
		return nil, tooLarge(failure.Said, limit)
	}
	if err != nil {
		return nil, err
	}
	fields := bytes.SplitN(reply.Bytes(), []byte{0}, 5)
	if len(fields) != 5 {
		return nil, errors.New("the host's reply makes no sense")
	}
	f, body := &File{Path: string(fields[0]), Inode: string(fields[1]), SHA: string(fields[3])}, fields[4]
	if f.SHA == "" {
		f.Size, f.SHA, f.Data, f.excerpts = len(body), Sum(body), body, []excerpt{{0, 1, body}}
		return f, nil
	}
	f.Size, _ = strconv.Atoi(string(fields[2]))
	if len(body) >= maxExcerpt || !f.readExcerpts(body) {
		return fetch(ctx, c, path, nil, 0, progress)
	}
	return f, nil
}

// readExcerpts takes grep's lines, "LINE:OFFSET:text" or with hyphens. It reports
// whether they fit the file, and are few enough to splice: each costs a process.
func (f *File) readExcerpts(output []byte) bool {
	const most = 16
	number := func(line []byte) (int, []byte) {
		end := max(0, bytes.IndexAny(line, ":-"))
		n, _ := strconv.Atoi(string(line[:end]))
		return n, line[min(len(line), end+1):]
	}
	end := -1
	for line := range bytes.Lines(output) {
		if string(line) == "--\n" {
			continue
		}
		row, line := number(line)
		offset, line := number(line)
		if row < 1 || offset < end || offset+len(line) > f.Size+1 {
			return false
		}
		if offset != end {
			f.excerpts = append(f.excerpts, excerpt{offset: offset, line: row})
		}
		last := &f.excerpts[len(f.excerpts)-1]
		last.data = append(last.data, line[:min(len(line), f.Size-offset)]...) // grep ends a last line that the file does not
		end = offset + len(line)
	}
	// With none, grep may have failed.
	return len(f.excerpts) > 0 && len(f.excerpts) <= most
}
