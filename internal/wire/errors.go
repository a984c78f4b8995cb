package wire

import (
	"fmt"
	"net/http"
)

// Code names a way in which the hub refuses a request.
type Code string

// The codes. NotSupported means never, NotAccepting means not now.
const (
	InvalidJSON       Code = "invalid_json"
	InvalidSince      Code = "invalid_since"
	InvalidLimit      Code = "invalid_limit"
	InvalidDecision   Code = "invalid_decision"
	InvalidApprovalID Code = "invalid_approval_id"
	InvalidSlug       Code = "invalid_slug"
	InvalidEvent      Code = "invalid_event"
	InvalidAnswers    Code = "invalid_answers"
	InvalidKeys       Code = "invalid_keys"
	InvalidReceipt    Code = "invalid_receipt"
	InvalidRequest    Code = "invalid_request"
	SlugTaken         Code = "slug_taken"
	HostFailed        Code = "host_failed"
	EmptyText         Code = "empty_text"
	UnsafeText        Code = "unsafe_text"
	Forbidden         Code = "forbidden"
	UnknownSlug       Code = "unknown_slug"
	UnknownApproval   Code = "unknown_approval"
	UnknownQuestion   Code = "unknown_question"
	ScreenChanged     Code = "screen_changed"
	NotSupported      Code = "not_supported"
	NotAccepting      Code = "not_accepting"
	AlreadyResolved   Code = "already_resolved"
	TooLarge          Code = "too_large"
	CaptureFailed     Code = "capture_failed"
	DeliveryFailed    Code = "delivery_failed"
	TmuxUnavailable   Code = "tmux_unavailable"
)

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case Forbidden:
		return http.StatusForbidden
	case UnknownSlug, UnknownApproval, UnknownQuestion:
		return http.StatusNotFound
	case NotSupported, NotAccepting, AlreadyResolved, ScreenChanged, SlugTaken:
		return http.StatusConflict
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case CaptureFailed, DeliveryFailed, HostFailed:
		return http.StatusInternalServerError
	case TmuxUnavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusBadRequest
	}
}

// Errorf returns a refusal with this code.
func (c Code) Errorf(format string, args ...any) error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...)}
}

// Error is the body of every refusal.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`
	// Uncertain means that the agent was sent the request, and may yet carry it out.
	Uncertain bool `json:"uncertain,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Status is the HTTP status that goes with the refusal.
func (e *Error) Status() int { return e.Code.Status() }
