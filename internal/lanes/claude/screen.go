package claude

import (
	"slices"
	"strings"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

var (
	sessionURL = lanes.Pattern(`https://claude\.ai/code/session_[A-Za-z0-9_-]+`)
	brokerURL  = lanes.Pattern(`https://claude\.ai/code\?environment=env_[A-Za-z0-9_-]+`)
	loggedOut  = lanes.Pattern(`(?i)not logged in|(requires|only available with)( a)? claude\.ai subscription|claude auth login|select login method`)
	// refusedRC is the notice that answers /rc. Replies start with another glyph.
	refusedRC = lanes.Pattern(`^(∷|  ⎿)[\s\x{a0}]+/remote-control (requires|needs) a`)
	// loginNotice is set flush right, where no prose is.
	loginNotice = lanes.Pattern(`^( {20,}|  ⎿[\s\x{a0}]+)Not logged in · `)
	connecting  = lanes.Pattern(`(?i)(remote control|/rc) connecting`)
	deferredAsk = lanes.Pattern(`^\s*(You can answer in a moment|Waiting for permission…)$`)
	modeFooter  = lanes.Pattern(`^  (⏸|⏵⏵) .* on\b`)
	placeholder = lanes.Pattern(`^(Try ".*"|Press up to edit queued messages)$`)
)

// Read implements lanes.Agent.
func (RemoteControl) Read(pane *lanes.Pane) lanes.Reading {
	url := sessionURL().FindString(pane.History)
	reading := readTUI(pane, url != "")
	reading.URL = url
	box, found := composer(pane.Screen)
	if !found || url != "" {
		return reading
	}
	lastEntry := box.Above.Last(func(row string) bool { return strings.HasPrefix(row, "❯") || strings.HasPrefix(row, "●") })
	switch {
	case slices.ContainsFunc(box.Above[lastEntry+1:], refusedRC().MatchString):
		reading.State = wire.NeedsAuth
	case connecting().MatchString(box.Below.Flow()):
		reading.State = wire.Starting
	}
	return reading
}

// Read implements lanes.Agent. The broker prints no prose, so words will do.
func (Broker) Read(pane *lanes.Pane) lanes.Reading {
	reading := readStartup(pane.Screen.Rows)
	reading.URL = brokerURL().FindString(pane.History)
	switch {
	case reading.State != wire.Starting:
	case pane.Screen.Has("Reconnecting"):
		reading.State = wire.Reconnecting
	case reading.URL != "":
		reading.State = wire.Ready
	}
	return reading
}

func composer(screen lanes.Screen) (lanes.Box, bool) {
	box, found := screen.Box("❯", ">")
	if !found {
		box, found = tallComposer(screen)
	}
	return box, found && box.Below.Pointed() < 0
}

// tallComposer finds a draft that has pushed its upper rule off the screen.
func tallComposer(screen lanes.Screen) (lanes.Box, bool) {
	rule := slices.IndexFunc(screen.Rows, lanes.IsRule)
	if rule < 1 || rule != screen.Last(lanes.IsRule) || !slices.ContainsFunc(screen.Rows[rule+1:], modeFooter().MatchString) {
		return lanes.Box{}, false
	}
	return lanes.Box{Draft: screen.Draft(0, rule, "❯"), Below: screen.Rows[rule+1:]}, true
}

func readTUI(pane *lanes.Pane, started bool) lanes.Reading {
	if box, found := composer(pane.Screen); found {
		if box.Below.Has("Not logged in") || slices.ContainsFunc(box.Above.Tail(3), loginNotice().MatchString) {
			return lanes.Reading{State: wire.NeedsAuth}
		}
		// While keys are coming in, a dialog waits above the composer to take its place.
		if slices.ContainsFunc(box.Above.Tail(2), deferredAsk().MatchString) {
			return lanes.AtDialog(lanes.Approval, summary(box.Above[box.Above.Last(lanes.IsRule)+1:]))
		}
		return lanes.AtComposer(pane.Typed(box.Draft, placeholder()), box.Below.Has("esc to interrupt"))
	}
	// A dialog hangs from a rule, and all above that is conversation. The bottom
	// row may be another rule, which carries the session's name.
	rows := pane.Screen.Rows
	rule := rows[:max(0, len(rows)-1)].Last(lanes.IsRule)
	widget := rows[rule+1:]
	pointed := widget.Pointed() >= 0
	startup := readStartup(widget)
	switch {
	case startup.Dialog != nil:
		return startup
	case rows.Tail(8).Has("Type something", "Chat about this") && rows.Pointed() >= 0:
		return lanes.AtDialog(lanes.Question, "")
	case pointed && widget.Offers("Yes") >= 0:
		return lanes.AtDialog(lanes.Approval, summary(widget))
	case widget.Has("Select login method"):
		return startup
	case started || strings.HasPrefix(pane.Title, "✳"): // the title is set when the composer first mounts
		return lanes.AtDialog(lanes.Menu, "")
	case widget.Has("to confirm ·"):
		startup.Dialog = &lanes.Dialog{Kind: lanes.Menu}
	}
	return startup
}

// summary is an approval's text down to its options.
func summary(widget lanes.Rows) string {
	first := widget.Last(func(row string) bool { return strings.HasPrefix(strings.TrimLeft(row, " ❯"), "1. ") })
	return slices.DeleteFunc(slices.Clone(widget[:max(0, first)]), func(row string) bool { return strings.HasPrefix(row, "╌") }).Flow()
}

// readStartup reads a screen that holds no conversation.
func readStartup(rows lanes.Rows) lanes.Reading {
	if trust := rows.Consent(lanes.Trust, "Yes, I trust this folder"); trust != nil {
		return lanes.Reading{State: wire.NeedsTrust, Dialog: trust}
	}
	if bypass := rows.Consent(lanes.Bypass, "Yes, I accept"); bypass != nil && rows.Has("Bypass Permissions mode") {
		return lanes.Reading{State: wire.Starting, Dialog: bypass}
	}
	switch {
	case rows.Has("Workspace not trusted", "Quick safety check"):
		return lanes.Reading{State: wire.NeedsTrust}
	case loggedOut().MatchString(rows.Flow()):
		return lanes.Reading{State: wire.NeedsAuth}
	default:
		return lanes.Reading{State: wire.Starting}
	}
}
