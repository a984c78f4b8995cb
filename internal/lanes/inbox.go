package lanes

import (
	"context"
	"errors"
)

// Inbox runs other goroutines' work on a watcher's own, so that its state needs
// no lock.
type Inbox struct {
	jobs   chan func()
	closed chan struct{}
}

// NewInbox returns an open inbox.
func NewInbox() *Inbox { return &Inbox{jobs: make(chan func()), closed: make(chan struct{})} }

// Jobs yields the functions that the watcher is to call.
func (i *Inbox) Jobs() <-chan func() { return i.jobs }

// Close is called by the watcher as it stops.
func (i *Inbox) Close() { close(i.closed) }

// Do has the watcher call job, and returns its error.
func (i *Inbox) Do(ctx context.Context, job func() error) error {
	result := make(chan error, 1)
	select {
	case i.jobs <- func() { result <- job() }:
		return <-result
	case <-i.closed:
		return errors.New("the session is no longer watched")
	case <-ctx.Done():
		return ctx.Err()
	}
}
