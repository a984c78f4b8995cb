// Package bridge is the gateway's end on a host. It serves cleartext HTTP/2 on
// its stdin and stdout, so that one ssh session carries every request, and it
// starts the host's hub when one is needed. It trusts its caller, who could run
// any command anyway: the allowlist is the gateway's.
package bridge

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

// Serve runs until the caller hangs up, or has been silent for a minute and more.
func Serve(machine *rc.Machine, stdin io.Reader, stdout io.Writer) error {
	if _, err := io.WriteString(stdout, wire.BridgeGreeting); err != nil {
		return err
	}
	b := &bridge{machine: machine, hub: newHubLink(machine)}
	mux := http.NewServeMux()
	mux.Handle("/v1/", web.Handler(b.hub.relay))
	mux.Handle("GET /events", web.Handler(b.events))
	mux.Handle("GET /overview", web.Handler(b.overview))
	mux.Handle("POST /sessions", web.Handler(b.create))
	mux.Handle("DELETE /sessions/{slug}", web.Handler(b.kill))

	server := &http.Server{Handler: mux, Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{
		MaxConcurrentStreams: 1000, SendPingTimeout: time.Minute,
		MaxReceiveBufferPerStream: 3 << 20, MaxReceiveBufferPerConnection: 3 << 20, // a long send needs no second round trip
	}}
	server.Protocols.SetUnencryptedHTTP2(true)
	conns := make(listener, 1)
	conns <- sshconn.NewConn(stdin, stdout, func() { close(conns) })
	_ = server.Serve(conns) // it ends with the connection
	b.changing.Lock()
	return nil
}

type bridge struct {
	machine *rc.Machine
	hub     *hubLink
	// capabilities take a search of the PATH, which would be half the work of an overview.
	capabilities recent[[]byte]
	// changing is read-locked by creates and kills, which outlast the connection.
	changing sync.RWMutex
}

// finish returns a context for work that must not stop halfway.
func (b *bridge) finish(r *http.Request) (ctx context.Context, done func()) {
	b.changing.RLock()
	return context.WithoutCancel(r.Context()), b.changing.RUnlock
}

// listener yields the connections that it is sent.
type listener chan net.Conn

func (l listener) Accept() (net.Conn, error) {
	if conn, open := <-l; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (listener) Close() error   { return nil }
func (listener) Addr() net.Addr { return new(sshconn.Conn).LocalAddr() }
