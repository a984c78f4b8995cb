package rig

import (
	"net"
	"net/netip"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A relay is the network in front of a server.
type relay struct {
	port  int
	delay atomic.Int64
	// cutAfter counts down the bytes that clients may still send, if it is positive.
	cutAfter    atomic.Int64
	connections atomic.Int64
	received    atomic.Int64

	mu   sync.Mutex
	open []net.Conn
}

func startRelay(tb testing.TB, serverPort int) *relay {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(tb, err)
	r := &relay{port: int(netip.MustParseAddrPort(listener.Addr().String()).Port())}
	tb.Cleanup(func() { _ = listener.Close(); r.Cut() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", "127.0.0.1:"+strconv.Itoa(serverPort))
			if err != nil {
				_ = client.Close()
				continue
			}
			r.connections.Add(1)
			r.mu.Lock()
			r.open = append(r.open, client, server)
			r.mu.Unlock()
			go r.carry(server, client, r.countSent)
			go r.carry(client, server, func(n int) { r.received.Add(int64(n)) })
		}
	}()
	return r
}

// SetRoundTrip delays all that follows.
func (r *relay) SetRoundTrip(d time.Duration) { r.delay.Store(int64(d / 2)) }

// Connections is how many there have been.
func (r *relay) Connections() int { return int(r.connections.Load()) }

// Received is how many bytes clients have had.
func (r *relay) Received() int { return int(r.received.Load()) }

// Cut breaks every open connection.
func (r *relay) Cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, conn := range r.open {
		_ = conn.Close()
	}
	r.open = nil
}

// CutAfter calls Cut once clients have sent that many more bytes.
func (r *relay) CutAfter(bytes int) { r.cutAfter.Store(int64(bytes)) }

func (r *relay) countSent(n int) {
	if r.cutAfter.Load() > 0 && r.cutAfter.Add(int64(-n)) <= 0 {
		r.Cut()
	}
}

func (r *relay) carry(to, from net.Conn, count func(int)) {
	type packet struct {
		data []byte
		due  time.Time
	}
	underWay := make(chan packet, 1024)
	defer close(underWay)
	go func() {
		defer to.Close()
		for p := range underWay {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // the reader sees the same failure
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		count(n)
		underWay <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(time.Duration(r.delay.Load()))}
	}
}
