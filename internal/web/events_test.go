package web

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"
)

func TestAStalledSubscriberCostsOthersNothing(t *testing.T) {
	broker := NewBroker(func(bool) {})
	stalled, _ := broker.Subscribe()
	healthy, _ := broker.Subscribe()
	for range 2 * subscriberQueue {
		broker.Publish([]byte("x"))
		<-healthy
	}
	if len(stalled) != subscriberQueue {
		t.Errorf("the stalled one holds %d", len(stalled))
	}
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	queue, dropped := make(chan []byte), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer close(dropped)
		Pace{Heartbeat: time.Hour, WriteTimeout: 50 * time.Millisecond}.Stream(r.Context(), w, queue)
	}))
	defer server.Close()
	response, err := server.Client().Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	for frames, timeout := make([]byte, 1<<20), time.After(time.Minute); ; {
		select {
		case queue <- frames:
		case <-dropped:
			return
		case <-timeout:
			t.Fatal("the stream is still open")
		}
	}
}
