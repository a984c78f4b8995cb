package hub

import (
	"reflect"
	"time"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// view is a session at one moment. It is never changed.
type view struct {
	signals
	turns turns
	info  wire.Session
	// activityBy names the signal that gave the activity.
	activityBy string
	// answeredAt is when the session last stopped needing an approval.
	answeredAt time.Time
	encoded    []byte
}

func (t *tracker) render(before *view, now time.Time) *view {
	v := &view{signals: t.signals, turns: t.turns, info: t.signals.session.Info, answeredAt: before.answeredAt}
	v.info.State, v.verdict.Asks = v.state, t.ledger.undecided(v.verdict.Asks)
	if activity, by := v.activity(now, t.hub.settings.Quiet); activity != "" && !t.waiting {
		v.activityBy = by
		v.info.Live = wire.Live{Activity: activity, ActivityAt: v.since(activity, before, now), LastMessage: v.verdict.LastMessage}
		v.info.PendingApprovals = t.episodes.pending()
		if activity == wire.NeedsApproval {
			v.describeAsks()
		} else if before.info.Activity == wire.NeedsApproval {
			v.answeredAt = now
		}
	}
	v.encoded = web.Encode(&v.info)
	return v
}

func (v *view) describeAsks() {
	asks := v.trusted().Asks
	if len(asks) > 0 {
		v.info.LastMessage = text.Preview(asks[0].Summary)
	} else if v.asking != nil && v.asking.Summary != "" {
		v.info.LastMessage = text.Preview(v.asking.Summary)
	}
	for _, ask := range asks {
		if ask.Tool != nil {
			v.info.PendingApprovals = append(v.info.PendingApprovals, wire.Approval{
				ID: ask.ID, Status: wire.Pending, Decisions: wire.Decisions(), Tool: ask.Tool, Always: ask.Always,
			})
		} else if ask.Questions != nil {
			v.info.PendingQuestions = append(v.info.PendingQuestions, wire.Inquiry{ID: ask.ID, Questions: ask.Questions})
		}
	}
}

// since returns when an activity began, which may be before this hub did.
func (v *view) since(activity wire.Activity, before *view, now time.Time) string {
	switch {
	case activity == before.info.Activity:
		return before.info.ActivityAt
	case before.info.Activity != "" || activity == wire.Working:
		return wire.Stamp(now)
	case activity == v.verdict.Activity && !v.verdict.At.IsZero():
		return wire.Stamp(v.verdict.At)
	default:
		return wire.Stamp(v.movedAt)
	}
}

// events appends the events that lead from one view to the next.
func (t *tracker) events(frames []byte, before, after *view) []byte {
	subject := wire.Subject{Slug: t.slug}
	if session := lifecycle(after.info); !reflect.DeepEqual(session, lifecycle(before.info)) {
		frames = web.Frame(frames, wire.EventSession, wire.SessionEvent{Subject: subject, Session: &session})
	}
	if activity := after.info.Activity; activity != "" && activity != before.info.Activity {
		frames = web.Frame(frames, wire.EventActivity, wire.ActivityEvent{Subject: subject, Live: after.info.Live, State: after.info.State})
	}
	return frames
}

// lifecycle is a session as list would show it without a hub.
func lifecycle(info wire.Session) wire.Session {
	info.Live, info.PendingApprovals, info.PendingQuestions = wire.Live{}, nil, nil
	return info
}
