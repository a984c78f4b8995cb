package peer

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"testing"
)

func wantStranger(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, ErrStranger) {
		t.Errorf("got %v, want ErrStranger", err)
	}
}

func connect(t *testing.T, ln net.Listener) *net.TCPConn {
	t.Helper()
	// Bound first, so that no other connection shares the port.
	conn, err := net.DialTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}, ln.Addr().(*net.TCPAddr))
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestClientThatHangsUp(t *testing.T) {
	reset := func(c *net.TCPConn) error { return errors.Join(c.SetLinger(0), c.Close()) }
	for _, tt := range []struct {
		name     string
		hangUp   func(*net.TCPConn) error
		relisten bool
		want     error
	}{
		{name: "half-closed", hangUp: (*net.TCPConn).CloseWrite},
		{name: "closed", hangUp: (*net.TCPConn).Close, want: ErrStranger},
		{name: "reset", hangUp: reset, want: ErrStranger},
		{name: "reset, and we listen on its port", hangUp: reset, relisten: true, want: ErrStranger},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ln := listen(t, "127.0.0.1:0")
			client, server := connect(t, ln), accept(t, ln)
			must(t, tt.hangUp(client))
			_, _ = io.Copy(io.Discard, server) // until the hang-up has arrived
			if tt.relisten {
				listen(t, client.LocalAddr().String())
			}
			if err := CheckClient(server); !errors.Is(err, tt.want) {
				t.Errorf("CheckClient = %v, want %v", err, tt.want)
			}
		})
	}
}

func TestClientWithAMappedAddress(t *testing.T) {
	ln := listen(t, "127.0.0.1:0")
	fd, err := syscall.Socket(syscall.AF_INET6, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		t.Skip("this machine has no IPv6:", err)
	}
	defer syscall.Close(fd)
	addr := ln.Addr().(*net.TCPAddr)
	must(t, syscall.Connect(fd, &syscall.SockaddrInet6{Addr: [16]byte(addr.IP.To16()), Port: addr.Port}))
	must(t, CheckClient(accept(t, ln)))
}

func TestServerWhoseListenerCloses(t *testing.T) {
	ln := listen(t, "127.0.0.1:0")
	accepted := connect(t, ln)
	accept(t, ln)
	queued := connect(t, ln)
	must(t, ln.Close())

	must(t, checkServer(accepted, os.Geteuid()))
	wantStranger(t, checkServer(accepted, os.Geteuid()+1))
	if err := checkServer(queued, os.Geteuid()); !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("checkServer of a dropped connection = %v, want ECONNRESET", err)
	}
}

// relabelled is a connection that reports another remote address.
type relabelled struct {
	net.Conn
	remote net.Addr
}

func (c relabelled) RemoteAddr() net.Addr { return c.remote }

func TestOnlyLoopbackTCPPasses(t *testing.T) {
	ln := listen(t, ":0")
	elsewhere := &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1), Port: ln.Addr().(*net.TCPAddr).Port}
	pipe, _ := net.Pipe()
	local := listen(t, "127.0.0.1:0")
	for _, conn := range []net.Conn{pipe, relabelled{connect(t, local), elsewhere}} {
		wantStranger(t, CheckClient(conn))
		wantStranger(t, checkServer(conn, os.Geteuid()))
	}
}
