package gateway

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"os/exec"
	"sync/atomic"
	"time"

	"shed-ext-rc/internal/sshconn"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	greetingPatience = 30 * time.Second
	// firstPatience is how long after the gateway's start a request waits for its host.
	firstPatience = 2 * time.Second
	// A host that is silent for pingAfter is pinged, and has as long again to answer.
	pingAfter = 10 * time.Second
)

// link keeps one host's connection.
type link struct {
	Host
	remoteBin string
	log       *log.Logger
	events    *web.Broker
	began     time.Time
	state     atomic.Pointer[linkState]
	// wanted cuts a long pause short.
	wanted chan struct{}
}

// linkState is a connection, or the reason for none, or at first neither.
type linkState struct {
	conn *http.ClientConn
	err  error
	// over is closed when there is a newer state.
	over chan struct{}
}

func newLink(host Host, remoteBin string, logger *log.Logger, events *web.Broker) *link {
	l := &link{Host: host, remoteBin: remoteBin, log: logger, events: events, began: time.Now(), wanted: make(chan struct{}, 1)}
	l.state.Store(&linkState{over: make(chan struct{})})
	return l
}

func (l *link) announce(event string) {
	l.events.Publish(web.Frame(nil, event, wire.ShedEvent{Shed: l.Name}))
}

func (l *link) set(conn *http.ClientConn, err error) {
	before := l.state.Swap(&linkState{conn: conn, err: err, over: make(chan struct{})})
	close(before.over)
	switch {
	case err == nil:
		l.log.Printf("%s: connected", l.Name)
		l.announce(wire.EventShedRunning)
	case before.err == nil:
		l.log.Printf("%s: %v", l.Name, err)
		l.announce(wire.EventShedStopped)
	}
}

// keep connects, and connects again, until ctx ends.
func (l *link) keep(ctx context.Context) {
	for pauses := newBackoff(); ; {
		err := l.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		l.set(nil, err)
		if !pauses.wait(ctx, l.wanted) {
			return
		}
	}
}

// connect lasts as long as one connection, and returns why it ended.
func (l *link) connect(ctx context.Context) error {
	ctx, hangUp := context.WithCancelCause(ctx)
	defer hangUp(nil)
	var stderr text.Tail
	cmd := l.bridge(ctx, l.remoteBin)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	if err := cmp.Or(inErr, outErr); err != nil {
		return wire.ShedNotRunning.Errorf("%v", err)
	}
	if err := cmd.Start(); err != nil {
		return wire.ShedNotRunning.Errorf("%v", err)
	}
	defer context.AfterFunc(ctx, func() { _, _ = stdin.Close(), stdout.Close() })()
	timeout := time.AfterFunc(greetingPatience, func() { hangUp(errors.New("the host did not answer")) })
	replies := bufio.NewReader(stdout)
	err := sshconn.SkipTo(replies, wire.BridgeGreeting)
	if timeout.Stop(); err == nil {
		err = l.serve(ctx, sshconn.NewConn(replies, stdin, func() { hangUp(errors.New("the connection was lost")) }))
		hangUp(err)
		_ = cmd.Wait()
		return wire.ShedNotRunning.Errorf("%v", err)
	}
	// It has a moment to say why.
	defer time.AfterFunc(time.Second, func() { hangUp(err) }).Stop()
	exit, _ := errors.AsType[*exec.ExitError](cmd.Wait())
	switch {
	case ctx.Err() != nil:
		return wire.ShedNotRunning.Errorf("%v", context.Cause(ctx))
	case exit != nil && exit.ExitCode() == sshconn.ExitFailed:
		return wire.ShedNotRunning.Errorf("%s", sshconn.Explain(l.Destination, stderr.String()))
	default:
		return wire.HubUnavailable.Errorf("shed-ext-rc did not start there: %s; install this release on the host, or give --remote-bin", &stderr)
	}
}

func (l *link) serve(ctx context.Context, pipes net.Conn) error {
	transport := &http.Transport{
		DialContext:        func(context.Context, string, string) (net.Conn, error) { return pipes, nil },
		Protocols:          new(http.Protocols),
		DisableCompression: true, MaxResponseHeaderBytes: 16 << 10,
		HTTP2: &http.HTTP2Config{SendPingTimeout: pingAfter, PingTimeout: pingAfter},
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	conn, err := transport.NewClientConn(ctx, "http", "bridge:80")
	if err != nil {
		return err
	}
	defer conn.Close()
	l.set(conn, nil)
	<-ctx.Done()
	return context.Cause(ctx)
}

// conn returns the connection, and waits only for a gateway that has just started.
func (l *link) conn(ctx context.Context) (*http.ClientConn, error) {
	state := l.state.Load()
	if state.conn == nil && state.err == nil {
		select {
		case <-state.over:
		case <-ctx.Done():
		case <-time.After(time.Until(l.began.Add(firstPatience))):
		}
		state = l.state.Load()
	}
	if state.conn != nil {
		return state.conn, nil
	}
	select {
	case l.wanted <- struct{}{}:
	default:
	}
	return nil, cmp.Or(state.err, errConnecting)
}

var errConnecting = wire.ShedNotRunning.Errorf("still connecting")
