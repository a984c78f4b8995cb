package channel

import (
	"bytes"
	"io"
	"strconv"
)

// reply reads one stream of the answer to a request.
type reply struct {
	r            io.Reader
	mark, buffer []byte
	// rest is the part of the buffer that has not been passed on.
	rest []byte
}

func newReply(r io.Reader, marker string) *reply {
	// No text holds this byte, so text is never held back as the start of a marker.
	return &reply{r: r, mark: []byte("\xff" + marker), buffer: make([]byte, 64<<10)}
}

// copyTo copies to w, which may be nil, up to the next marker that has an exit
// status after it. A marker without one is the watchdog's, and is dropped.
func (r *reply) copyTo(w io.Writer) (status int, err error) {
	for {
		at := startOf(r.mark, r.rest)
		if at > 0 && w != nil {
			if _, err := w.Write(r.rest[:at]); err != nil {
				return 0, err
			}
		}
		line, after, whole := bytes.Cut(r.rest[at:], []byte("\n"))
		if r.rest = after; whole && len(line) > len(r.mark) {
			return strconv.Atoi(string(line[len(r.mark):]))
		}
		if !whole {
			held := copy(r.buffer, line)
			n, _ := r.r.Read(r.buffer[held:])
			if r.rest = r.buffer[:held+n]; n == 0 {
				return 0, ErrLost
			}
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
