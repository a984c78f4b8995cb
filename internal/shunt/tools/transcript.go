package tools

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
)

// maxSaved is how much of a command's output goes to disk.
const maxSaved = 1 << 30

// transcript keeps the end of a command's output, and all of it in a file once
// it is too long for a result.
type transcript struct {
	mu             sync.Mutex
	tail           []byte
	size, newlines int
	file           *os.File
	// unsaved is why the file is missing or cut short.
	unsaved error
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tail, t.size, t.newlines = append(t.tail, p...), t.size+len(p), t.newlines+bytes.Count(p, []byte("\n"))
	if t.unsaved == nil && (t.size > maxBytes || t.lines() > maxLines) {
		t.unsaved = t.save(p)
	}
	if excess := len(t.tail) - (maxBytes + 1); excess > maxBytes {
		t.tail = append(t.tail[:0], t.tail[excess:]...)
	}
	return len(p), nil
}

func (t *transcript) save(p []byte) (err error) {
	if t.size > maxSaved {
		return errors.New("it is over 1 GiB")
	}
	if t.file == nil {
		if t.file, err = os.CreateTemp("", "shunt-bash-*.log"); err != nil {
			return err
		}
		p = t.tail
	}
	_, err = t.file.Write(p)
	return err
}

func (t *transcript) lines() int {
	if len(t.tail) > 0 && t.tail[len(t.tail)-1] != '\n' {
		return t.newlines + 1
	}
	return t.newlines
}

func (t *transcript) latest() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.ToValidUTF8(string(t.tail[max(0, len(t.tail)-4096):]), "")
}

// end returns the last lines that fit a result, with a notice if there were more.
func (t *transcript) end() (text string, truncated bool) {
	if text = asUTF8(t.tail); t.file == nil && t.unsaved == nil {
		if len(text) <= maxBytes {
			return text, false
		}
		t.unsaved = t.save(nil) // bytes that are not UTF-8 have grown
	}
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	kept, total := 0, 0
	for ; kept < min(len(lines), maxLines); kept++ {
		if total += len(lines[len(lines)-1-kept]) + 1; total > maxBytes {
			break
		}
	}
	text, shown := strings.Join(lines[len(lines)-kept:], "\n"), fmt.Sprintf("lines %d-%d of %[2]d", t.lines()-kept+1, t.lines())
	if last := lines[len(lines)-1]; kept == 0 {
		text, shown = strings.ToValidUTF8(last[max(0, len(last)-maxBytes):], ""), fmt.Sprintf("the last %s of line %d", maxBytesText, t.lines())
	}
	saved := "Full output: " + t.path()
	if t.unsaved != nil {
		saved = fmt.Sprintf("The full output could not be saved: %v. %s", t.unsaved, t.path())
	}
	return withNotice(text, "Showing "+shown+". "+saved), true
}

func (t *transcript) path() string {
	if t.file == nil {
		return ""
	}
	return t.file.Name()
}

func (t *transcript) close() { _ = t.file.Close() }
