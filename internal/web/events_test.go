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
	for range 2 * maxBacklog / 1024 {
		broker.Publish(make([]byte, 1024))
		<-healthy
	}
	if held := len(<-stalled); held != maxBacklog {
		t.Errorf("the stalled one holds %d", held)
	}
}

func TestABurstArrivesWholeAndInOrder(t *testing.T) {
	broker := NewBroker(func(bool) {})
	queue, _ := broker.Subscribe()
	var want []byte
	for i := range 5000 {
		broker.Publish(Frame(nil, "count", i))
		want = Frame(want, "count", i)
	}
	if got := <-queue; string(got) != string(want) {
		t.Errorf("got %d bytes, want %d", len(got), len(want))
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
