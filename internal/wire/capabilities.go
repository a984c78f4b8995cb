package wire

// ProtocolVersion is reported as rc_version.
const ProtocolVersion = 4

// Capabilities tells a client what this binary can do on this machine.
type Capabilities struct {
	Version      int                     `json:"rc_version"`
	Kinds        []string                `json:"kinds"`
	Agents       map[string]Agent        `json:"agents"`
	Features     []string                `json:"features"`
	KindFeatures map[string]KindFeatures `json:"kind_features"`
}

// Agent says whether an agent's program is installed.
type Agent struct {
	Installed bool   `json:"installed"`
	Version   string `json:"version,omitempty"`
}

// KindFeatures says how sessions of one kind are watched, steered and answered.
type KindFeatures struct {
	PostInput bool   `json:"post_input"`
	Approvals string `json:"approvals"`
	Watch     bool   `json:"watch,omitempty"`
	Input     string `json:"input,omitempty"`
	Feed      string `json:"feed,omitempty"`
	Interrupt bool   `json:"interrupt"`
	Attach    string `json:"attach,omitempty"`
}

// The values of the fields of KindFeatures.
const (
	ApprovalsTUI    = "tui"
	ApprovalsRemote = "remote"
	InputGated      = "gated"
	InputTurn       = "turn"
	FeedMessages    = "messages"
	FeedActivity    = "activity"
	AttachTmux      = "tmux"
)
