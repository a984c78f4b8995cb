package wire

import (
	"encoding/json"
	"regexp"
	"sync"
)

const (
	// MaxBody is the size limit of a request's body.
	MaxBody = 16 << 10
	// MaxSendBody lets a text of 1 MiB through, however JSON spells it.
	MaxSendBody = 6<<20 + MaxBody
)

// AskID matches the id of an approval or an inquiry, and a receipt.
var AskID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,127}$`) })

// HubApp is how a hub names itself in Health.
const HubApp = "shed-rc-hub"

// Health is the reply of GET /v1/health.
type Health struct {
	App     string `json:"app"`
	Version string `json:"version"`
	PID     int    `json:"pid"`
	// BuiltAt orders builds, so that a newer binary can replace an older hub.
	BuiltAt   int64  `json:"built_at,omitempty"`
	StartedAt string `json:"started_at,omitempty"`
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

// AnswersRequest is the body of POST /v1/sessions/{slug}/questions/{id}.
type AnswersRequest struct {
	// Answers has a list for each question, in order.
	Answers [][]string `json:"answers"`
}

// Sent is the reply of POST /v1/sessions/{slug}/send.
type Sent struct {
	Delivered bool `json:"delivered"`
	// Receipt fetches the Reply, for kinds whose agent records its turns.
	Receipt string `json:"receipt,omitempty"`
}

// Reply is what has come of one message.
type Reply struct {
	Status Outcome `json:"status"`
	// Text is the agent's last message in that turn, or why the turn failed.
	Text string `json:"text,omitempty"`
}

// Outcome is how far the turn of a message has come.
type Outcome string

// The outcomes. Queued means that the agent has not yet recorded the message,
// and Expired that its turn is older than those that are kept.
const (
	Queued      Outcome = "queued"
	Running     Outcome = "running"
	Completed   Outcome = "completed"
	Failed      Outcome = "failed"
	Interrupted Outcome = "interrupted"
	Expired     Outcome = "expired"
)

// Screen is a session's visible frame.
type Screen struct {
	Text string `json:"screen"`
	// Styled is the same with its colour codes, which may be all that marks a selection.
	Styled string `json:"styled"`
	// Tag stays the same until the frame changes in more than a spinner.
	Tag string `json:"tag"`
}

// KeysRequest is the body of POST /v1/sessions/{slug}/keys.
type KeysRequest struct {
	Keys []string `json:"keys"`
	Tag  string   `json:"tag"`
}

// Ingested is the reply of POST /v1/ingest/{program}.
type Ingested struct {
	Accepted bool `json:"accepted"`
	// Reply is for the hook to print.
	Reply json.RawMessage `json:"reply,omitempty"`
}

// Diagnosis says how the hub came by what it says of a session.
type Diagnosis struct {
	State      State    `json:"state"`
	StateBy    string   `json:"state_by"`
	Activity   Activity `json:"activity,omitempty"`
	ActivityBy string   `json:"activity_by,omitempty"`
	// Source is the transcript or the conversation that is followed.
	Source string `json:"source,omitempty"`
	// Link is "up" or "down" for an agent that the hub is connected to.
	Link string `json:"link,omitempty"`
}

// Notice is what the user's notify program is given.
type Notice struct {
	Reason  string  `json:"reason"`
	Slug    string  `json:"slug"`
	Message string  `json:"message"`
	Session Session `json:"session"`
}

// The values of Notice.Reason.
const (
	ReasonTurnOver = "turn_over"
	ReasonApproval = "approval"
	ReasonQuestion = "question"
	ReasonDead     = "dead"
)

// The names of the events on GET /v1/events.
const (
	EventSession  = "session.updated"
	EventActivity = "activity.changed"
	EventMessage  = "message.appended"
	EventTurn     = "turn.ended"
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

// TurnEvent says that a turn is over, so that a Reply may be ready.
type TurnEvent struct {
	Subject
	Status Outcome `json:"status"`
}
