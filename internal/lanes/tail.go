package lanes

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/text"
)

const (
	// MaxRecord is the size limit of one line of a transcript.
	MaxRecord = 32 << 20
	// catchUp is how much of the end of a file a first read looks at.
	catchUp   = 8 << 20
	chunkSize = 64 << 10
	// sealSize is how many bytes are remembered to notice a rewrite in place.
	sealSize = 128
)

// Fold turns an agent's records into journal entries.
type Fold interface {
	// Record takes one JSON object, read at now.
	Record(record gjson.Result, now time.Time)
	// Restart forgets all that was recorded.
	Restart()
	// Skipped says that the records before these were too many to read.
	Skipped(now time.Time)
}

// Skipped implements Fold for those that embed a Journal.
func (j *Journal) Skipped(now time.Time) {
	j.At(now)
	j.Status("earlier messages are not shown")
}

// Tail follows a file of JSON lines. It holds no descriptor and no partial line
// between reads, only offsets.
type Tail struct {
	Path string
	Logf func(format string, args ...any)

	file    fs.FileInfo // nil before the first read
	start   int64       // of the line that has not ended yet
	scanned int64       // no newline lies between start and here
	midLine bool        // start is not the start of a line
	seal    []byte      // the bytes just before scanned
}

// Read gives the fold every line that has been completed since the last read.
// A file that does not exist yet is an empty one.
func (t *Tail) Read(fold Fold) {
	if err := t.read(fold); err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Logf("reading the transcript: %v", err)
	}
}

func (t *Tail) read(fold Fold) error {
	f, err := os.Open(t.Path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if t.file != nil && (!os.SameFile(t.file, info) || !bytes.Equal(t.seal, sealAt(f, t.scanned))) {
		fold.Restart()
		t.file = nil
	}
	if t.file == nil {
		t.start = max(0, info.Size()-catchUp)
		t.file, t.scanned, t.midLine = info, t.start, t.start > 0
		if t.midLine {
			fold.Skipped(time.Now())
		}
	}
	err = t.scan(f, info.Size(), fold)
	t.seal = sealAt(f, t.scanned)
	return err
}

func sealAt(f *os.File, end int64) []byte {
	seal := make([]byte, min(end, sealSize))
	n, _ := f.ReadAt(seal, end-int64(len(seal)))
	return seal[:n]
}

func (t *Tail) scan(f *os.File, size int64, fold Fold) error {
	buf := make([]byte, min(chunkSize, max(0, size-t.scanned)))
	for t.scanned < size {
		n, err := f.ReadAt(buf, t.scanned)
		if n == 0 {
			return err
		}
		for piece := range bytes.Lines(buf[:n]) {
			t.scanned += int64(len(piece))
			if piece[len(piece)-1] != '\n' {
				break
			}
			if !t.midLine {
				t.emit(f, piece, fold)
			}
			t.start, t.midLine = t.scanned, false
		}
	}
	return nil
}

// emit folds the line that ends with piece.
func (t *Tail) emit(f *os.File, piece []byte, fold Fold) {
	length := t.scanned - t.start
	if length > MaxRecord+1 {
		t.Logf("skipped a line of %d bytes in %s: the limit is %d", length, t.Path, MaxRecord)
		return
	}
	var line strings.Builder
	line.Grow(int(length))
	if earlier := length - int64(len(piece)); earlier > 0 {
		_, _ = io.Copy(&line, io.NewSectionReader(f, t.start, earlier)) // a short read fails as malformed
	}
	line.Write(piece)
	switch record := text.WithoutBOM(line.String()); {
	case text.Blank(record):
	case !gjson.Valid(record) || !gjson.Parse(record).IsObject():
		t.Logf("skipped a malformed line at byte %d of %s", t.start, t.Path)
	default:
		fold.Record(gjson.Parse(record), time.Now())
	}
}
