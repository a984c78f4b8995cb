package tools

import (
	"bytes"
	"fmt"
	"strings"
)

// No result has more text than this.
const (
	maxLines     = 2000
	maxBytes     = 50 << 10
	maxBytesText = "50.0KB"
)

// listing returns as many whole rows as fit, and then the notices.
func listing(rows []string, notices ...string) *result {
	total := 0
	for i, row := range rows {
		if total += len(row) + 1; total > maxBytes+1 {
			rows, notices = rows[:i], append(notices, maxBytesText+" limit reached. Narrow the path or the pattern for more")
			break
		}
	}
	return says(withNotice(strings.Join(rows, "\n"), strings.Join(notices, ". ")))
}

// asUTF8 replaces stray bytes as JSON would, so that the result can be measured.
func asUTF8(data []byte) string { return string(bytes.Runes(data)) }

func withNotice(text, notice string) string {
	if notice == "" {
		return text
	}
	return text + "\n\n[" + notice + "]"
}

func limitReached(limit int, things string) string {
	return fmt.Sprintf("%d %s limit reached. Use limit=%d for more", limit, things, 2*limit)
}

// count is an argument that has a default, which it also takes if it makes no sense.
func count(given, fallback int) int {
	if given <= 0 {
		return fallback
	}
	return min(given, 1<<30)
}
