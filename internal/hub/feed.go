package hub

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"sync"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	maxFeedBytes = 1 << 20
	defaultPage  = 100
	maxPage      = 200
	// maxPageBytes keeps a page under the 2 MiB that proxies pass, however much
	// of its text JSON has to escape.
	maxPageBytes = 2<<20 - 4<<10
)

// feed is a session's newest rows. They are numbered without gaps, up to last.
type feed struct {
	mu    sync.Mutex
	rows  []row
	bytes int
	last  uint64
	epoch string
}

type row struct {
	encoded json.RawMessage
	size    int
}

// textSize is what a message counts for against maxFeedBytes.
func textSize(m *wire.Message) int {
	size := len(m.Text)
	if m.Tool != nil {
		size += len(m.Tool.Name) + len(m.Tool.Detail)
	}
	if a := m.Approval; a != nil {
		size += len(a.ID) + len(a.Status) + len(a.Decision)
		for _, decision := range a.Decisions {
			size += len(decision)
		}
	}
	return size
}

// add numbers a message and keeps it, at the cost of the oldest.
func (f *feed) add(m wire.Message) (seq uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last++
	m.Seq = f.last
	f.rows = append(f.rows, row{encoded: web.Encode(&m), size: textSize(&m)})
	f.bytes += textSize(&m)
	for len(f.rows) > lanes.MaxRows || f.bytes > maxFeedBytes {
		f.bytes -= f.rows[0].size
		f.rows[0] = row{}
		f.rows = f.rows[1:]
	}
	return f.last
}

// restart begins an epoch, without rows. It skips a number, so that every cursor that a client
// may hold reads as truncated.
func (f *feed) restart() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rows, f.bytes, f.epoch = nil, 0, rand.Text()[:12]
	if f.last > 0 {
		f.last++
	}
}

// page returns the JSON of a wire.Page: up to limit rows after since.
func (f *feed) page(since, limit uint64) []byte {
	if limit == 0 {
		limit = defaultPage
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	dropped := f.last - uint64(len(f.rows))
	rows := f.rows[min(max(since, dropped), f.last)-dropped:]
	page := []byte(`{"messages":[`)
	for i, row := range rows[:min(uint64(len(rows)), limit, maxPage)] {
		if len(page)+len(row.encoded) > maxPageBytes {
			break
		}
		if i > 0 {
			page = append(page, ',')
		}
		page = append(page, row.encoded...)
	}
	// The other fields come from the type, which has the rows first.
	rest := web.Encode(wire.Page{Messages: []wire.Message{}, Truncated: since > f.last || since < dropped, Epoch: f.epoch})
	return append(page, rest[bytes.IndexByte(rest, ']'):]...)
}
