package wire

import (
	"fmt"
	"net/http"
)

// The bridge is the gateway's end on a host. Gateways and hosts are upgraded
// apart, so its command, greeting and routes must keep their meaning.
const (
	BridgeCommand = "bridge"
	// BridgeGreeting ends whatever the login printed. HTTP/2 follows it.
	BridgeGreeting = "shed-ext-rc bridge 1\n"
)

// The events that the gateway adds. Each has a ShedEvent.
const (
	EventHubAvailable   = "hub.available"
	EventHubUnavailable = "hub.unavailable"
	EventShedRunning    = "shed.running"
	EventShedStopped    = "shed.stopped"
)

// ShedEvent names the host that an event is about.
type ShedEvent struct {
	Shed string `json:"shed"`
}

// Shed is one host, as the gateway sees it.
type Shed struct {
	Name string `json:"name"`
	// Status is running, connecting or stopped, and Error says why it is not the first.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Hub tells whether the sessions have their activity.
	Hub bool `json:"hub"`
	Listing
}

// The values of Shed.Status.
const (
	ShedRunning    = "running"
	ShedConnecting = "connecting"
	ShedStopped    = "stopped"
)

// Info is the reply of GET /api/info.
type Info struct {
	App      string   `json:"app"`
	Version  string   `json:"version"`
	Features []string `json:"features"`
	// Sheds are the names of the hosts.
	Sheds []string `json:"sheds"`
}

// Overview is the reply of GET /api/overview.
type Overview struct {
	Version  string   `json:"version"`
	Features []string `json:"features"`
	Sheds    []Shed   `json:"sheds"`
}

// CreateRequest is the body of POST /api/sheds/{name}/sessions.
type CreateRequest struct {
	Kind    string `json:"kind"`
	Slug    string `json:"slug,omitempty"`
	Name    string `json:"name,omitempty"`
	Workdir string `json:"workdir,omitempty"`
	Mode    string `json:"permission_mode,omitempty"`
	Prompt  string `json:"prompt,omitempty"`
	Wait    bool   `json:"wait,omitempty"`
}

// GatewayCode names a way in which the gateway itself refuses a request.
type GatewayCode string

// The gateway's codes.
const (
	GatewayUnauthorized GatewayCode = "UNAUTHORIZED"
	GatewayForbidden    GatewayCode = "FORBIDDEN"
	GatewayNotFound     GatewayCode = "NOT_FOUND"
	GatewayBadMethod    GatewayCode = "METHOD_NOT_ALLOWED"
	GatewayTooLarge     GatewayCode = "REQUEST_TOO_LARGE"
	ShedNotFound        GatewayCode = "SHED_NOT_FOUND"
	ShedNotRunning      GatewayCode = "SHED_NOT_RUNNING"
	ProxyFailed         GatewayCode = "RC_PROXY_FAILED"
	HubUnavailable      GatewayCode = "RC_HUB_UNAVAILABLE"
)

// Errorf returns a refusal with this code.
func (c GatewayCode) Errorf(format string, args ...any) error {
	refusal := new(GatewayError)
	refusal.Body.Code, refusal.Body.Message = c, fmt.Sprintf(format, args...)
	return refusal
}

// GatewayError is nested, which tells it from a hub's refusal.
type GatewayError struct {
	Body struct {
		Code    GatewayCode `json:"code"`
		Message string      `json:"message"`
	} `json:"error"`
}

func (e *GatewayError) Error() string { return e.Body.Message }

// Status is the HTTP status that goes with the refusal.
func (e *GatewayError) Status() int {
	switch e.Body.Code {
	case GatewayUnauthorized:
		return http.StatusUnauthorized
	case GatewayForbidden:
		return http.StatusForbidden
	case GatewayNotFound, ShedNotFound:
		return http.StatusNotFound
	case GatewayBadMethod:
		return http.StatusMethodNotAllowed
	case GatewayTooLarge:
		return http.StatusRequestEntityTooLarge
	case ShedNotRunning, HubUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadGateway
	}
}
