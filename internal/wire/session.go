// Package wire is the JSON contract between shed-ext-rc and its clients.
//
// Some clients decode strictly: optional fields are omitted, never null, and
// the set of states is closed. New fields, kinds and feature tokens are safe.
package wire

import (
	"time"
)

// State says whether a session is usable.
type State string

// The states. Never add one: a client that meets it rejects the whole list.
const (
	Starting     State = "starting"
	Ready        State = "ready"
	Reconnecting State = "reconnecting"
	NeedsTrust   State = "needs-trust"
	NeedsAuth    State = "needs-auth"
	Dead         State = "dead"
)

// Blocking reports whether the state hides the session's activity.
func (s State) Blocking() bool {
	return s == NeedsTrust || s == NeedsAuth || s == Dead
}

// Activity says what a usable session is doing.
type Activity string

// The activities.
const (
	Working       Activity = "working"
	NeedsInput    Activity = "needs_input"
	NeedsApproval Activity = "needs_approval"
	Idle          Activity = "idle"
)

// The values of Session.Lane.
const (
	LaneTUI        = "tui"
	LaneStructured = "structured"
)

// The values of Session.Kickoff.
const (
	Delivered   = "delivered"
	Undelivered = "undelivered"
)

// Session is one rc-<slug> tmux session.
type Session struct {
	Slug        string `json:"slug"`
	TmuxSession string `json:"tmux_session"`
	Kind        string `json:"kind"`
	State       State  `json:"state"`
	Managed     bool   `json:"managed"`
	Lane        string `json:"lane"`
	DisplayName string `json:"display_name,omitempty"`
	Workdir     string `json:"workdir,omitempty"`
	URL         string `json:"url,omitempty"`
	ID          string `json:"id,omitempty"`
	CreatedBy   string `json:"created_by,omitempty"`
	CreatedAt   string `json:"created_at,omitempty"`
	TargetLabel string `json:"target_label,omitempty"`
	Live
	// PendingApprovals and PendingQuestions are set by the hub alone.
	PendingApprovals []Approval `json:"pending_approvals,omitempty"`
	PendingQuestions []Inquiry  `json:"pending_questions,omitempty"`
	// Kickoff is set by create alone.
	Kickoff string `json:"kickoff,omitempty"`
}

// Live is the part of a session that takes a running hub to know.
type Live struct {
	Activity    Activity `json:"activity,omitempty"`
	ActivityAt  string   `json:"activity_at,omitempty"`
	LastMessage string   `json:"last_message,omitempty"`
}

// Same reports whether other is this session, and not a later one under its slug.
func (s *Session) Same(other *Session) bool {
	return s.Slug == other.Slug && s.ID == other.ID && s.CreatedAt == other.CreatedAt && s.Kind == other.Kind
}

// NeedsPerson reports whether the session will get no further by itself.
func (s *Session) NeedsPerson() bool {
	return s.State.Blocking() || s.Activity == NeedsInput || s.Activity == NeedsApproval
}

// Listing is the output of the list command.
type Listing struct {
	Sessions     []Session     `json:"rc_sessions"`
	Capabilities *Capabilities `json:"capabilities,omitempty"`
}

// Stamp formats t as every timestamp on the wire is written.
func Stamp(t time.Time) string {
	return t.UTC().Format(time.RFC3339)
}
