package rc

import (
	"errors"
	"fmt"
)

// The classes of error that callers tell apart, with errors.Is.
var (
	// ErrInvalid is a request that is wrong as it stands. Nothing was changed.
	ErrInvalid = errors.New("invalid request")
	// ErrRefused is a session that cannot take the request now. Nothing was typed.
	ErrRefused = errors.New("refused")
	// ErrTaken is a slug that is in use.
	ErrTaken = errors.New("slug in use")
	// ErrNotFound is a session that does not exist.
	ErrNotFound = errors.New("no such session")
)

type classified struct {
	class   error
	message string
}

func (e *classified) Error() string { return e.message }
func (e *classified) Unwrap() error { return e.class }

// Errorf returns an error of a class, whose text is the message alone.
func Errorf(class error, format string, args ...any) error {
	return &classified{class: class, message: fmt.Sprintf(format, args...)}
}

func notFound(slug string) error {
	return Errorf(ErrNotFound, "there is no session %q; `shed-ext-rc list` shows those that exist", slug)
}
