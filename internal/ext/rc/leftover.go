package rc

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// traceBytes is more of a text's end than a composer shows.
	traceBytes = 4 << 10
	// telling is how much of a text's end no person would have typed by chance.
	telling = 60
	// narrowRow is fewer bytes than fill a row of a composer.
	narrowRow = 40
	// Each key costs an agent a redraw, so rows go a few at a time, and not for ever.
	rowsAtOnce, mostRows = 16, 1600
	erasePace            = 50 * time.Millisecond
)

// unspaced is what survives a composer's wrapping.
func unspaced(s string) string { return strings.Join(strings.Fields(s), "") }

// traceOf is what the pane keeps of a text until it is submitted: the most rows
// that it can take, its end and its lead.
func traceOf(typed string) string {
	end := strings.ToValidUTF8(typed[max(0, len(typed)-traceBytes):], "")
	return fmt.Sprintf("%d %s %s", 1+strings.Count(typed, "\n")+len(typed)/narrowRow, unspaced(end), unspaced(leadOf(typed)))
}

// leftoverRows is zero unless a draft is the traced text, or its lead, and no more.
func leftoverRows(draft, trace string) (rows int) {
	var end, lead string
	_, _ = fmt.Sscan(trace, &rows, &end, &lead) // there may be no lead, or no trace
	got, at := unspaced(draft), chip().FindStringIndex(draft)
	switch {
	case got == "":
		return 0
	case got == end, len(got) >= telling && strings.HasSuffix(end, got):
		return rows
	case got == lead, at != nil && lead != "" && unspaced(draft[:at[0]]) == lead && strings.Index(draft[at[0]:], "]") == len(draft)-at[0]-1:
		return min(rows, rowsAtOnce)
	}
	return 0
}

// eraseLeftover empties a composer that holds what a sender was typing when it was
// killed, which would keep out every later text. That sender's caller got an error.
func (t *Terminal) eraseLeftover(ctx context.Context) error {
	over := func(s *Session) bool { return s.Usable() != nil || s.free() == nil }
	if over(t.session) || t.session.Reading.Composer == nil {
		return nil
	}
	trace, err := t.tmux.Trace(ctx, t.session.Source)
	rows := min(leftoverRows(t.session.Reading.Composer.Draft, trace), mostRows)
	for ; err == nil && rows > 0 && !over(t.session); rows -= rowsAtOnce {
		patience := erasePace
		if rows <= rowsAtOnce {
			patience = echoPatience
		}
		if err = t.tmux.EraseRows(ctx, t.session.Source, min(rows, rowsAtOnce)); err == nil {
			_, err = t.await(ctx, patience, over)
		}
	}
	return err
}
