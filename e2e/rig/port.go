package rig

import (
	"net"
	"strconv"
	"sync"
	"testing"
)

// These lie below the ports that the kernel hands out by itself.
const firstPort, lastPort = 20_000, 30_000

var ports = struct {
	sync.Mutex
	next int
	// claims are UDP sockets, held until exit. They leave the TCP port free
	// while keeping other test binaries from choosing the same number.
	claims []net.PacketConn
}{next: firstPort}

// FreeAddr returns a loopback address, as 127.0.0.1:port, that nothing listens
// on and that no other test will be given.
func FreeAddr(tb testing.TB) string {
	tb.Helper()
	ports.Lock()
	defer ports.Unlock()
	for ports.next < lastPort {
		addr := net.JoinHostPort("127.0.0.1", strconv.Itoa(ports.next))
		ports.next++
		claim, err := net.ListenPacket("udp", addr)
		if err != nil {
			continue
		}
		ports.claims = append(ports.claims, claim)
		if !answers(addr) {
			return addr
		}
	}
	tb.Fatal("no free port is left")
	return ""
}

// answers probes by dialling. A trial listener could outlive its Close in a
// child that another goroutine has just forked.
func answers(addr string) bool {
	conn, err := net.Dial("tcp", addr)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}
