package hub

import (
	"encoding/json"
	"strings"
	"testing"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

func filled(rows int, content string) *feed {
	var f feed
	for range rows {
		f.add(wire.Message{Text: content})
	}
	return &f
}

func expectPage(t *testing.T, f *feed, since, limit, first uint64, rows int, truncated bool) {
	t.Helper()
	var page wire.Page
	if err := json.Unmarshal(f.page(since, limit), &page); err != nil {
		t.Fatal(err)
	}
	if page.Messages == nil || len(page.Messages) != rows || page.Truncated != truncated || rows > 0 && page.Messages[0].Seq != first {
		t.Errorf("since %d, limit %d: got %d rows, truncated %v; want %d from %d, %v", since, limit, len(page.Messages), page.Truncated, rows, first, truncated)
	}
}

func TestPaging(t *testing.T) {
	expectPage(t, filled(0, ""), 0, 0, 0, 0, false)
	f := filled(520, "x")
	expectPage(t, f, 0, 0, 21, 100, true)
	expectPage(t, f, 19, 999, 21, 200, true)
	expectPage(t, f, 20, 2, 21, 2, false)
	expectPage(t, f, 518, 0, 519, 2, false)
	expectPage(t, f, 520, 0, 0, 0, false)
	expectPage(t, f, 521, 0, 0, 0, true)
}

func TestFeedAndPageAreBoundedInBytes(t *testing.T) {
	expectPage(t, filled(200, strings.Repeat("x", text.MaxField)), 0, 200, 73, 128, true)
	if size := len(filled(200, strings.Repeat(`"`, text.MaxField)).page(0, 200)); size > 2<<20 || size < 1<<20 {
		t.Errorf("a page of quotes is %d bytes", size)
	}
}

func TestRestartTruncatesEveryCursor(t *testing.T) {
	f := filled(3, "old")
	f.restart()
	f.add(wire.Message{Text: "new"})
	expectPage(t, f, 3, 0, 5, 1, true)
	expectPage(t, f, 5, 0, 0, 0, false)
}
