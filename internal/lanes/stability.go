package lanes

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/maphash"
	"strings"
	"unicode"
)

var (
	// churn is what moves on a screen without anything having happened: braille
	// and quadrant spinners, gauges such as "8.4K (4%)", clocks and durations.
	churn = Pattern(`[\x{2800}-\x{28ff}▖-▟◐-◓◴-◷]|\d[\d.]*[KkM]? \(\d+%\)|\b\d+:\d\d(:\d\d)?\b|(\b\d+(\.\d+)?(ms|s|m|h)\b ?)+`)
	// counter is a row that only counts tokens, context or cost.
	counter = Pattern(`^\s*([\d.,]+[KkM]? tokens?|\d+% used|\$[\d.]+ spent)$`)
	// pulse is the glyph that agents animate at the head of a status row.
	pulse = Pattern(`^\s*[•◦●⏺·✢✳✶✻✽*] |[⬝■]{4,}`)

	fingerprintSeed = maphash.MakeSeed()
)

// Steady returns the row as it would be with its spinners and timers stopped.
func Steady(row string) string {
	if !strings.ContainsFunc(row, func(r rune) bool { return r > '~' || r == '*' || '0' <= r && r <= '9' }) {
		return strings.TrimSpace(row)
	}
	if counter().MatchString(row) {
		return ""
	}
	return strings.Join(strings.Fields(churn().ReplaceAllString(pulse().ReplaceAllString(row, ""), "")), " ")
}

// Fingerprint is equal for two screens that differ only in spinners and timers.
func (r Rows) Fingerprint() uint64 {
	var h maphash.Hash
	h.SetSeed(fingerprintSeed)
	for _, row := range r {
		if row = Steady(row); row != "" {
			h.WriteString(row)
			h.WriteByte('\n')
		}
	}
	return h.Sum64()
}

var (
	// statusTimer opens what an agent adds to its status row: "(12s • esc to…".
	statusTimer = Pattern(`\((\d+[hms] ?)+[•·].*`)
	spinner     = Pattern(`[\x{2800}-\x{28ff}]`)
)

// Tag is equal for two captures, with styles, that a key would have the same
// effect on. It is stricter than Fingerprint, to which "sleep 5s" and "sleep 5h"
// are alike, and it sees a selection that only a colour marks.
func Tag(salt, capture string) string {
	h := sha256.New()
	_, _ = fmt.Fprintln(h, salt)
	for _, row := range ParseScreen(capture).Rows {
		if spinner().MatchString(row) {
			row = Steady(row)
		}
		_, _ = fmt.Fprintln(h, strings.TrimSpace(statusTimer().ReplaceAllString(pulse().ReplaceAllString(row, ""), "")))
	}
	var last highlight
	for r, style := range cells(capture) {
		if r == '\n' || unicode.IsLetter(r) && style.highlight != last {
			if r != '\n' {
				last = style.highlight
			}
			_, _ = fmt.Fprint(h, r, last)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}
