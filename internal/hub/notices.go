package hub

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// maxTold is how many asks a session remembers having told of.
const maxTold = 32

// notices remembers what a person has been told of one session. It is kept with
// the pane, so that the next hub does not tell the same news again.
type notices struct {
	// TurnAt is the end of the last turn that was told of, in Unix milliseconds.
	TurnAt int64 `json:"turn"`
	// BlockedBy is the reason that was last told, while it lasts.
	BlockedBy string `json:"by,omitempty"`
	// Asks are digests of the ids that were told of.
	Asks []string `json:"asks,omitempty"`
	// Dialog is the digest of one that was told of from the screen alone.
	Dialog string `json:"dialog,omitempty"`
	// sawBusy stands in for the records of an agent that has none.
	sawBusy bool
}

func noticesOf(s *rc.Session, hubStart time.Time) notices {
	n := notices{TurnAt: hubStart.UnixMilli()}
	_ = json.Unmarshal([]byte(s.Source.Note), &n) // there may be none
	return n
}

// news is a reason to tell a person, and what to say.
type news struct{ reason, message string }

// next returns what is new in a view.
func (n *notices) next(v *view) []news {
	switch v.info.Activity {
	case "":
		if v.state != wire.Dead || n.BlockedBy == wire.ReasonDead {
			return nil
		}
		n.BlockedBy = wire.ReasonDead
		return []news{{wire.ReasonDead, text.Field(v.session.LastWords())}}
	case wire.NeedsApproval:
		if asks := v.trusted().Asks; len(asks) > 0 {
			return n.nextAsks(asks)
		}
		return n.nextDialog(v)
	case wire.Working:
		// A dialog that is still up may be one whose ask a new hub has yet to hear of.
		if n.sawBusy = n.sawBusy || v.session.Reading.Busy; v.asking == nil {
			n.BlockedBy, n.Dialog = "", ""
		}
		return nil
	default:
		endedAt := v.endedAt
		if n.sawBusy && v.verdict.Source == "" {
			endedAt = time.Now()
		}
		if n.BlockedBy, n.Dialog, n.sawBusy = "", "", false; endedAt.UnixMilli() <= n.TurnAt {
			return nil
		}
		n.TurnAt = endedAt.UnixMilli()
		return []news{{wire.ReasonTurnOver, v.info.LastMessage}}
	}
}

func reasonOf(isQuestion bool) string {
	if isQuestion {
		return wire.ReasonQuestion
	}
	return wire.ReasonApproval
}

func (n *notices) nextAsks(asks []lanes.Ask) (all []news) {
	for _, ask := range asks[max(0, len(asks)-maxTold):] {
		n.BlockedBy = reasonOf(ask.IsQuestion)
		id := text.Digest(ask.ID)
		if slices.Contains(n.Asks, id) {
			continue
		}
		if n.Dialog == "" { // else the screen was quicker with this one
			all = append(all, news{n.BlockedBy, text.Preview(ask.Summary)})
		}
		n.Asks, n.Dialog = append(n.Asks[max(0, len(n.Asks)-maxTold):], id), ""
	}
	return all
}

func (n *notices) nextDialog(v *view) []news {
	if v.asking == nil {
		return nil // there is nothing to say yet
	}
	dialog := text.Digest(v.asking.Summary)
	if n.BlockedBy != "" && (n.Dialog == "" || n.Dialog == dialog) {
		return nil
	}
	wasBlank := n.Dialog == text.Digest("")
	if n.BlockedBy, n.Dialog = reasonOf(v.asking.Kind == lanes.Question), dialog; wasBlank {
		return nil
	}
	return []news{{n.BlockedBy, v.info.LastMessage}}
}

func (t *tracker) notify(ctx context.Context, v *view) {
	before := t.notices
	all := t.notices.next(v)
	if before.sawBusy = t.notices.sawBusy; reflect.DeepEqual(before, t.notices) || !t.hub.notifier.installed() {
		return
	}
	t.keepNote(ctx, string(web.Encode(t.notices)))
	for _, news := range all {
		t.hub.notifier.post(wire.Notice{Reason: news.reason, Slug: t.slug, Message: news.message, Session: v.info})
	}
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
