package wire

// HubApp is how a hub names itself in Health.
const HubApp = "shed-rc-hub"

// Health is the reply of GET /v1/health.
type Health struct {
	App     string `json:"app"`
	Version string `json:"version"`
	PID     int    `json:"pid"`
	// BuiltAt orders builds, so that a newer binary can replace an older hub.
	BuiltAt int64 `json:"built_at,omitempty"`
	// Watch is "events" or "poll": how the hub learns that a pane changed.
	Watch string `json:"watch,omitempty"`
}

// Sessions is the reply of GET /v1/sessions.
type Sessions struct {
	Sessions []Session `json:"sessions"`
}

// TextRequest is the body of the routes that give an agent text.
type TextRequest struct {
	Text string `json:"text"`
}

// DecisionRequest is the body of POST /v1/sessions/{slug}/approvals/{id}.
type DecisionRequest struct {
	Decision Decision `json:"decision"`
}

// The names of the events on GET /v1/events.
const (
	EventSession  = "session.updated"
	EventActivity = "activity.changed"
	EventMessage  = "message.appended"
)

// Subject opens every event. A hub leaves Shed empty: it does not know what
// its host is called elsewhere.
type Subject struct {
	Shed string `json:"shed"`
	Slug string `json:"slug"`
}

// SessionEvent says that a session appeared or changed state, or, with a nil
// Session, that it is gone.
type SessionEvent struct {
	Subject
	Session *Session `json:"session"`
}

// ActivityEvent says that a session's activity changed.
type ActivityEvent struct {
	Subject
	Live
	State State `json:"state"`
}

// MessageEvent says that a row joined a session's feed.
type MessageEvent struct {
	Subject
	Seq uint64 `json:"seq"`
}
