package hub

import (
	"bytes"
	"net/http"
	"sync"
	"time"

	"shed-ext-rc/internal/wire"
)

// subscriberQueue is how many publications a subscriber may fall behind.
const subscriberQueue = 256

// frame appends one server-sent event to frames.
func frame(frames []byte, name string, payload any) []byte {
	buf := bytes.NewBuffer(frames)
	buf.WriteString("event: " + name + "\ndata: ")
	_ = wire.Encode(buf, payload) // our own types, into memory
	buf.WriteByte('\n')
	return buf.Bytes()
}

// broker fans frames out to subscribers without ever waiting for one.
type broker struct {
	// setAudience is told whether there are any.
	setAudience func(bool)

	mu     sync.Mutex
	queues map[chan []byte]struct{}
}

func newBroker(setAudience func(bool)) *broker {
	return &broker{setAudience: setAudience, queues: map[chan []byte]struct{}{}}
}

func (b *broker) subscribe() (frames <-chan []byte, cancel func()) {
	queue := make(chan []byte, subscriberQueue)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queues[queue] = struct{}{}
	b.setAudience(true)
	return queue, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.queues, queue)
		b.setAudience(len(b.queues) > 0)
	}
}

func (b *broker) publish(frames []byte) {
	if len(frames) == 0 {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for queue := range b.queues {
		select {
		case queue <- frames:
		default:
		}
	}
}

func (h *hub) streamEvents(w http.ResponseWriter, r *http.Request) error {
	queue, cancel := h.events.subscribe()
	defer cancel()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	control := http.NewResponseController(w)
	heartbeat := time.NewTicker(h.settings.Heartbeat)
	defer heartbeat.Stop()
	send := func(frames []byte) bool {
		_ = control.SetWriteDeadline(time.Now().Add(h.settings.WriteTimeout))
		_, err := w.Write(frames)
		return err == nil && (len(queue) > 0 || control.Flush() == nil)
	}
	for open := send([]byte(": ok\n\n")); open; {
		select {
		case frames := <-queue:
			open = send(frames)
		case <-heartbeat.C:
			open = send([]byte(": heartbeat\n\n"))
		case <-r.Context().Done():
			// The end of the stream is a write too.
			_ = control.SetWriteDeadline(time.Now().Add(time.Second))
			open = false
		}
	}
	return nil
}
