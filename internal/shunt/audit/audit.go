// Package audit keeps the log of what was sent to other machines. A record is
// one line.
package audit

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"shed-ext-rc/internal/shunt/config"
	"shed-ext-rc/internal/userfile"
)

const (
	stampLayout  = "2006-01-02T15:04:05"
	lockPatience = 5 * time.Second
)

// Path is the log in a state folder.
func Path(dir string) string { return filepath.Join(dir, "audit.log") }

// Append adds a record, and trims the log if it has outgrown its limit. It never
// stands in a command's way, so it has no error.
func Append(dir string, limits *config.Config, session, host, command string) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	unlock, lockErr := userfile.Lock(ctx, Path(dir)+".lock")
	if lockErr == nil {
		defer unlock()
	}
	log, err := os.OpenFile(Path(dir), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return
	}
	defer log.Close()
	record := fmt.Sprintf("%s sid=%s host=%s :: %s", time.Now().Format(stampLayout), session, host, command)
	written, err := log.WriteString(strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`).Replace(record) + "\n")
	size, _ := log.Seek(0, io.SeekEnd)
	switch {
	case lockErr != nil:
	case err != nil:
		_ = log.Truncate(size - int64(written)) // the next record would join what a full disk has left of this one
	case float64(size) > limits.TrimAtMB*1e6:
		_ = trim(log, size, int64(limits.TrimAtMB*1e6), time.Duration(min(limits.DropMonths, 1200)*30*24*float64(time.Hour)))
	}
}

// dateOf reports whether a line starts a record. One that does not is from an
// older log, and belongs to the record above it.
func dateOf(line string) (time.Time, bool) {
	date, err := time.Parse(time.DateOnly, line[:min(len(line), len(time.DateOnly))])
	return date, err == nil
}

// trim drops the oldest span of time. If that is all of it, or too little, the
// oldest records go until a tenth of the limit is free.
func trim(log *os.File, size, limit int64, span time.Duration) error {
	var oldest time.Time
	var offset, newest int64
	byAge, bySize := int64(-1), int64(-1)
	for lines := bufio.NewReader(io.NewSectionReader(log, 0, size)); byAge < 0 || bySize < 0; {
		line, err := lines.ReadString('\n')
		if err != nil {
			break
		}
		if date, ok := dateOf(line); ok {
			if newest = offset; oldest.IsZero() {
				oldest = date
			}
			if byAge < 0 && date.Sub(oldest) >= span {
				byAge = offset
			}
			if bySize < 0 && size-offset <= limit-limit/10 {
				bySize = offset
			}
		}
		offset += int64(len(line))
	}
	cut := byAge
	if cut < 0 || size-cut > limit {
		if cut = bySize; cut < 0 {
			cut = newest
		}
	}
	path, err := filepath.EvalSymlinks(log.Name())
	if err != nil {
		return err
	}
	trimmed, err := renameio.NewPendingFile(path, renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = trimmed.Cleanup() }()
	if _, err := io.Copy(trimmed, io.NewSectionReader(log, cut, size-cut)); err != nil {
		return err
	}
	return trimmed.CloseAtomicallyReplace()
}

// Last returns the newest records, unfolded. It reads no more than it needs.
func Last(dir string, count int) ([]string, error) {
	log, err := os.Open(Path(dir))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	size, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	unfold := strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\r`, "\r")
	for window := min(size, 64<<10); ; window = min(size, 4*window) {
		var end strings.Builder
		if _, err := io.Copy(&end, io.NewSectionReader(log, size-window, window)); err != nil {
			return nil, err
		}
		var records []string
		for line := range strings.Lines(end.String()) {
			if _, starts := dateOf(line); starts || records == nil {
				records = append(records, unfold.Replace(line))
			} else {
				records[len(records)-1] += line
			}
		}
		if len(records) > count || window == size {
			return records[max(0, len(records)-count):], nil
		}
	}
}
