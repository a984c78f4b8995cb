package hub

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	// maxReplyBytes bounds the replies that a session keeps, the newest aside.
	maxReplyBytes = 1 << 20
)

// A receipt is the message's digest and the time that it was sent, so it holds
// for any hub, and an earlier turn with the same words does not match it.
const receiptFormat = "%d-%s"

func receiptOf(p lanes.Prompt) string { return fmt.Sprintf(receiptFormat, p.At.UnixMilli(), p.Digest) }

func (h *hub) replyTo(w http.ResponseWriter, r *http.Request) error {
	var millis int64
	var digest string
	if _, err := fmt.Sscanf(r.PathValue("receipt"), receiptFormat, &millis, &digest); err != nil {
		return wire.InvalidReceipt.Errorf("that is not a receipt from /send")
	}
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, t.view.Load().replyTo(lanes.Prompt{Digest: digest, At: time.UnixMilli(millis)}))
}

func (v *view) replyTo(sent lanes.Prompt) wire.Reply {
	isIt := func(p lanes.Prompt) bool {
		// A record may be dated in whole seconds.
		return p.Digest == sent.Digest && (!p.At.Before(sent.At) || p.At.Equal(sent.At.Truncate(time.Second)))
	}
	for _, turn := range v.turns.kept {
		if slices.ContainsFunc(turn.Prompts, isIt) {
			return turn.Reply
		}
	}
	if slices.ContainsFunc(v.verdict.Prompts, isIt) {
		return wire.Reply{Status: wire.Running}
	}
	if v.turns.full && sent.At.Before(v.turns.kept[0].EndedAt) {
		return wire.Reply{Status: wire.Expired}
	}
	return wire.Reply{Status: wire.Queued}
}

// turns are a session's last few.
type turns struct {
	// kept has the oldest first, and is never changed.
	kept []lanes.Turn
	// full means that there may have been earlier ones.
	full bool
}

func (ts turns) with(newest lanes.Turn) turns {
	keep, size := len(ts.kept), 0
	for keep > 0 && len(ts.kept)-keep < lanes.MaxTurns-1 {
		if size += len(ts.kept[keep-1].Reply.Text); size > maxReplyBytes {
			break
		}
		keep--
	}
	kept := append(slices.Clone(ts.kept[keep:]), newest)
	return turns{kept, ts.full || keep > 0 || len(kept) == lanes.MaxTurns}
}
