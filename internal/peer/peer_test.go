package peer

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T, addr string) net.Listener {
	t.Helper()
	ln, err := net.Listen("tcp", addr)
	if errors.Is(err, syscall.EADDRNOTAVAIL) || errors.Is(err, syscall.EAFNOSUPPORT) {
		t.Skipf("this machine has no %s", addr)
	}
	must(t, err)
	t.Cleanup(func() { ln.Close() })
	return ln
}

func accept(t *testing.T, ln net.Listener) net.Conn {
	t.Helper()
	conn, err := ln.Accept()
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func TestOurOwnUserPasses(t *testing.T) {
	for _, tt := range []struct{ name, listen, dial string }{
		{"IPv4", "127.0.0.1:0", "127.0.0.1"},
		{"IPv6", "[::1]:0", "::1"},
		{"dual-stack wildcard", ":0", "127.0.0.1"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			ln := listen(t, tt.listen)
			_, port, _ := net.SplitHostPort(ln.Addr().String())
			conn, err := Dial(t.Context(), "tcp", net.JoinHostPort(tt.dial, port)) // before accept
			must(t, err)
			defer conn.Close()
			must(t, CheckClient(accept(t, ln)))
		})
	}
}

// Here the check races with accept, and must pass whichever wins.
func TestDialAsAnHTTPTransport(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	client := http.Client{Transport: &http.Transport{DialContext: Dial, DisableKeepAlives: true}}
	for range 200 {
		resp, err := client.Get(server.URL)
		must(t, err)
		_, _ = io.Copy(io.Discard, resp.Body)
		resp.Body.Close()
	}
}

func TestDialRefused(t *testing.T) {
	// The port of our own client has no listener, and is not free for another test.
	conn, err := net.Dial("tcp", listen(t, "127.0.0.1:0").Addr().String())
	must(t, err)
	defer conn.Close()
	_, err = Dial(t.Context(), "tcp", conn.LocalAddr().String())
	if !errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, ErrStranger) {
		t.Errorf("Dial = %v, want only ECONNREFUSED", err)
	}
}
