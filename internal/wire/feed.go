package wire

// Message is one row of a session's feed.
type Message struct {
	Seq      uint64    `json:"seq"`
	TS       string    `json:"ts"`
	Role     string    `json:"role"`
	Type     string    `json:"type"`
	Text     string    `json:"text,omitempty"`
	Tool     *Tool     `json:"tool,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
}

// The values of Message.Role.
const (
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
	RoleSystem    = "system"
)

// The values of Message.Type.
const (
	TypeText       = "text"
	TypeReasoning  = "reasoning"
	TypeToolUse    = "tool_use"
	TypeToolResult = "tool_result"
	TypeStatus     = "status"
	TypeApproval   = "approval_request"
)

// Tool is a tool call, or its result.
type Tool struct {
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"`
}

// Approval is an agent's request for permission.
type Approval struct {
	ID        string     `json:"id"`
	Status    string     `json:"status"`
	Decision  Decision   `json:"decision,omitempty"`
	Decisions []Decision `json:"decisions,omitempty"`
	// Tool is the whole call. It is set in Session.PendingApprovals, where no
	// cap cuts it, so that nobody has to approve what they cannot see.
	Tool *Tool `json:"tool,omitempty"`
	// Always is what allow_always would cover, for a person to read.
	Always string `json:"always,omitempty"`
}

// The values of Approval.Status.
const (
	Pending  = "pending"
	Resolved = "resolved"
)

// Decision is an answer to an approval.
type Decision string

// The decisions.
const (
	Allow       Decision = "allow"
	AllowAlways Decision = "allow_always"
	Deny        Decision = "deny"
)

// Decisions lists every decision.
func Decisions() []Decision { return []Decision{Allow, AllowAlways, Deny} }

// Inquiry is one or more questions that an agent wants answered together.
type Inquiry struct {
	ID        string     `json:"id"`
	Questions []Question `json:"questions"`
}

// Question offers options, though any text will do as an answer.
type Question struct {
	Header  string   `json:"header,omitempty"`
	Text    string   `json:"text"`
	Options []Option `json:"options,omitempty"`
	// Multiple allows more than one answer.
	Multiple bool `json:"multiple,omitempty"`
}

// Option is a suggested answer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Page is a run of feed rows, oldest first.
type Page struct {
	Messages []Message `json:"messages"`
	// Truncated tells the client that its cursor no longer fits: start over.
	Truncated bool `json:"truncated"`
	// Epoch changes whenever the feed starts over, and old cursors mean nothing.
	Epoch string `json:"epoch"`
}
