package web

import (
	"bufio"
	"context"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// maxBacklog is how many bytes a subscriber may fall behind. That is room for
	// some thousands of sessions that all change at once.
	maxBacklog   = 1 << 20
	maxEventLine = 256 << 10
)

// Frame appends one server-sent event to frames.
func Frame(frames []byte, name string, payload any) []byte {
	frames = append(frames, "event: "+name+"\ndata: "...)
	return append(append(frames, Encode(payload)...), "\n\n"...)
}

// Events yields the name and data of each event in one of our own streams, until
// it ends or has a line that is too long.
func Events(stream io.Reader) iter.Seq2[string, string] {
	return func(yield func(name, data string) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, maxEventLine)
		for name := ""; lines.Scan(); {
			switch field, value, _ := strings.Cut(lines.Text(), ": "); field {
			case "event":
				name = value
			case "data":
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

// Pace is how a stream is kept alive, and how long a client may stall it.
type Pace struct{ Heartbeat, WriteTimeout time.Duration }

// DefaultPace stays under the idle limit of common proxies.
var DefaultPace = Pace{Heartbeat: 25 * time.Second, WriteTimeout: 10 * time.Second}

// Stream sends frames to a client until it leaves, the channel closes or ctx ends.
func (p Pace) Stream(ctx context.Context, w http.ResponseWriter, queue <-chan []byte) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(w)
	heartbeat := time.NewTicker(p.Heartbeat)
	defer heartbeat.Stop()
	send := func(frames []byte) bool {
		_ = control.SetWriteDeadline(time.Now().Add(p.WriteTimeout))
		defer func() { _ = control.SetWriteDeadline(time.Time{}) }() // in HTTP/2 it would end an idle stream
		_, err := w.Write(frames)
		return err == nil && (len(queue) > 0 || control.Flush() == nil)
	}
	for open := send([]byte(": ok\n\n")); open; {
		select {
		case frames, more := <-queue:
			open = more && send(frames)
		case <-heartbeat.C:
			open = send([]byte(": heartbeat\n\n"))
		case <-ctx.Done():
			open = false
		}
	}
	_ = control.SetWriteDeadline(time.Now().Add(time.Second)) // the end of the stream is a write too
}

// Broker fans frames out to subscribers without ever waiting for one.
type Broker struct {
	setAudience func(bool)

	mu     sync.Mutex
	queues map[chan []byte]struct{}
}

// NewBroker returns a broker that calls setAudience as its first subscriber
// comes and its last goes.
func NewBroker(setAudience func(present bool)) *Broker {
	return &Broker{setAudience: setAudience, queues: map[chan []byte]struct{}{}}
}

// Subscribe returns the frames that are published from now until cancel is called.
func (b *Broker) Subscribe() (frames <-chan []byte, cancel func()) {
	queue := make(chan []byte, 1)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.queues[queue] = struct{}{}; len(b.queues) == 1 {
		b.setAudience(true)
	}
	return queue, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if delete(b.queues, queue); len(b.queues) == 0 {
			b.setAudience(false)
		}
	}
}

// Publish adds frames to the backlog of each subscriber that has room for them.
func (b *Broker) Publish(frames []byte) {
	if len(frames) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for queue := range b.queues {
		select {
		case backlog := <-queue:
			if len(backlog) < maxBacklog {
				backlog = append(backlog, frames...)
			}
			queue <- backlog
		default:
			queue <- slices.Clip(frames) // they are shared, so an append must copy
		}
	}
}
