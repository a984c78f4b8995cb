package channel

import (
	"bytes"
	"io"
	"strconv"
)

// copyReply copies r to w, which may be nil, up to the marker that has an exit
// status after it. A marker without one is the watchdog's, and is dropped.
func copyReply(w io.Writer, r io.Reader, marker string) (status int, err error) {
	// No text holds this byte, so text is never held back as the start of a marker.
	mark := []byte("\xff" + marker)
	buffer, held := make([]byte, 64<<10), 0
	for {
		n, readErr := r.Read(buffer[held:])
		rest := buffer[:held+n]
		for {
			at := startOf(mark, rest)
			if at > 0 && w != nil {
				if _, err := w.Write(rest[:at]); err != nil {
					return 0, err
				}
			}
			rest = rest[at:]
			line, after, whole := bytes.Cut(rest, []byte("\n"))
			if !whole {
				break
			}
			if rest = after; len(line) > len(mark) {
				return strconv.Atoi(string(line[len(mark):]))
			}
		}
		if held = copy(buffer, rest); readErr != nil || held == len(buffer) {
			return 0, ErrLost
		}
	}
}

// startOf returns where in data the mark begins, or may begin, or else its end.
func startOf(mark, data []byte) int {
	if at := bytes.Index(data, mark); at >= 0 {
		return at
	}
	if at := bytes.LastIndexByte(data, mark[0]); at >= 0 && bytes.HasPrefix(mark, data[at:]) {
		return at
	}
	return len(data)
}
