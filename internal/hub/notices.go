package hub

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

// notices remembers what a person has been told of one session.
type notices struct {
	// blockedBy is the ask or the death that was told of, while it lasts.
	blockedBy string
	// turnAt is the end of the last turn that was told of.
	turnAt time.Time

	// ask is the id of the last ask that was told of, if it had one.
	ask string
	// sawBusy stands in for the records of an agent that has none.
	sawBusy bool
}

// The note on the pane keeps the next hub from telling the same news again.
const noteFormat = "%d %s"

func noticesOf(s *rc.Session, hubStart time.Time) notices {
	n := notices{turnAt: hubStart}
	var millis int64
	if read, _ := fmt.Sscanf(s.Source.Note, noteFormat, &millis, &n.blockedBy); read > 0 {
		n.turnAt = time.UnixMilli(millis + 1)
	}
	return n
}

func (n *notices) note() string { return fmt.Sprintf(noteFormat, n.turnAt.UnixMilli(), n.blockedBy) }

// next returns the reason to tell a person of this view, if there is a new one.
func (n *notices) next(v *view) (reason string) {
	switch v.info.Activity {
	case "":
		if v.state != wire.Dead || n.blockedBy == wire.ReasonDead {
			return ""
		}
		n.blockedBy = wire.ReasonDead
		return wire.ReasonDead
	case wire.NeedsApproval:
		return n.nextAsk(v)
	case wire.Working:
		// A dialog that is still up may be one whose ask a new hub has yet to hear of.
		if n.sawBusy = n.sawBusy || v.session.Reading.Busy; v.asking == nil {
			n.blockedBy = ""
		}
		return ""
	default:
		endedAt := v.endedAt
		if n.sawBusy && v.verdict.Source == "" {
			endedAt = time.Now()
		}
		if n.blockedBy, n.sawBusy = "", false; !endedAt.After(n.turnAt) {
			return ""
		}
		n.turnAt = endedAt
		return wire.ReasonTurnOver
	}
}

// nextAsk takes the screen's word and the agent's, in either order, for one ask.
func (n *notices) nextAsk(v *view) (reason string) {
	var id string
	dialog := cmp.Or(v.asking, v.session.Reading.Dialog)
	switch asks := v.trusted().Asks; {
	case len(asks) > 0:
		newest := asks[len(asks)-1]
		if id, reason = newest.ID, wire.ReasonApproval; newest.IsQuestion {
			reason = wire.ReasonQuestion
		}
	case dialog == nil:
		return "" // there is nothing to say yet
	case dialog.Kind == lanes.Question:
		reason = wire.ReasonQuestion
	default:
		reason = wire.ReasonApproval
	}
	if len(v.info.PendingApprovals) > 0 {
		id = cmp.Or(id, v.info.PendingApprovals[0].ID)
	}
	told := n.blockedBy != "" && (id == "" || n.ask == "" || id == n.ask)
	if n.blockedBy == "" || id != "" {
		n.ask = id
	}
	if n.blockedBy = reason; told {
		return ""
	}
	return reason
}

func (t *tracker) notify(ctx context.Context, v *view) {
	before := t.notices.note()
	reason := t.notices.next(v)
	note := t.notices.note()
	if reason == "" && note == before || !t.hub.notifier.installed() {
		return
	}
	t.keepNote(ctx, note)
	if reason == "" {
		return
	}
	notice := wire.Notice{Reason: reason, Slug: t.slug, Message: v.info.LastMessage, Session: v.info}
	if reason == wire.ReasonDead {
		notice.Message = text.Field(v.session.LastWords())
	}
	t.hub.notifier.post(notice)
}

// keepNote stores the newest note, on a goroutine that is started at the first.
func (t *tracker) keepNote(ctx context.Context, note string) {
	if t.notes == nil {
		t.notes = make(chan string, 1)
		go func() {
			client, _ := t.hub.machine.Tmux() // the hub does not start without it
			for {
				select {
				case note := <-t.notes:
					_ = client.SetNote(ctx, t.view.Load().session.Source, note) // at worst a notice comes twice
				case <-ctx.Done():
					return
				}
			}
		}()
	}
	replace(t.notes, note)
}
