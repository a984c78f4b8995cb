package hub

import (
	"testing"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

func TestEachAskIsToldOnceWhicheverHubSeesIt(t *testing.T) {
	var n notices
	for _, step := range []struct{ dialog, asks, told string }{
		{"", "a", "a"},
		{"a", "ab", "b"},
		{"a", "a", ""},
		{"a", "", ""},
		{"c", "c", "c"},
		{"", "", ""},
		{"d", "", "d"},
		{"d", "", ""},
		{"e", "", "e"},
		{"e", "e", ""},
	} {
		v := new(view)
		v.session, v.info.Activity = new(rc.Session), wire.Working
		if step.dialog != "" {
			v.asking, v.info.LastMessage = &lanes.Dialog{Summary: step.dialog}, step.dialog
		}
		for _, id := range step.asks {
			v.verdict.Asks = append(v.verdict.Asks, lanes.Ask{ID: string(id), Summary: string(id)})
		}
		if step.dialog+step.asks != "" {
			v.info.Activity = wire.NeedsApproval
		}
		var told string
		for _, news := range n.next(v) {
			told += news.message
		}
		lanetest.Same(t, told, step.told)
		n = noticesOf(&rc.Session{Source: &tmux.Pane{Note: string(web.Encode(n))}}, time.Now())
	}
}
