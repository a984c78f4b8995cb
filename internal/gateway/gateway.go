// Package gateway puts many hosts' hubs behind one API and one web page.
//
// Each host has one kept connection to a bridge, which a goroutine of its own
// renews, so a dead or slow host delays no other. Hosts are not trusted: no
// header, content type, host name or gateway event of theirs is passed on.
package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"shed-ext-rc/internal/web"
)

// DefaultAddr is where the gateway listens unless told otherwise.
const DefaultAddr = "127.0.0.1:1030"

// Config is what a gateway serves, and how.
type Config struct {
	Listen string
	Hosts  []Host
	// RemoteBin is this program on the other hosts, if it is not in a usual place.
	RemoteBin         string
	CertFile, KeyFile string
	// StateDir holds the token.
	StateDir string
}

// Check says what is wrong with the configuration.
func (c *Config) Check() error {
	addr, err := net.ResolveTCPAddr("tcp", c.Listen)
	switch {
	case err != nil:
		return fmt.Errorf("cannot listen on %q; give HOST:PORT (%w)", c.Listen, err)
	case !addr.IP.IsLoopback() && c.CertFile == "":
		return fmt.Errorf("%s is not a loopback address, and the token would cross the network in the clear; "+
			"give --tls-cert and --tls-key, or reach the default address through an ssh forward or tailscale serve", c.Listen)
	}
	seen := map[string]bool{}
	for _, host := range c.Hosts {
		if seen[host.Name] {
			return fmt.Errorf("two hosts are named %q; rename one", host.Name)
		}
		seen[host.Name] = true
	}
	return nil
}

type gateway struct {
	// links are in the order given.
	links  []*link
	access *access
	events *web.Broker
	// unfollow ends the upstream subscriptions. The broker's lock guards it.
	unfollow context.CancelFunc
}

// Serve runs a gateway until ctx ends. It prints the URL to open.
func Serve(ctx context.Context, config Config, stdout, stderr io.Writer) error {
	tokenPath := filepath.Join(config.StateDir, "gateway.token")
	access, err := loadAccess(ctx, tokenPath)
	if err != nil {
		return err
	}
	listener, url, err := config.listen()
	if err != nil {
		return err
	}
	logger := log.New(stderr, "", log.LstdFlags)
	ctx, stop := context.WithCancel(ctx)
	var links sync.WaitGroup
	defer links.Wait()
	defer stop()
	g := &gateway{access: access}
	g.events = web.NewBroker(func(present bool) { g.setAudience(ctx, present) })
	for _, host := range config.Hosts {
		l := newLink(host, config.RemoteBin, logger, g.events)
		g.links = append(g.links, l)
		links.Go(func() { l.keep(ctx) })
	}

	if os.Getenv("JOURNAL_STREAM") != "" { // our output is a log
		logger.Printf("listening on %s; the token is in %s", url, tokenPath)
	} else {
		// A fragment is sent to no server, so no proxy can log it.
		_, _ = fmt.Fprintf(stdout, "%s#token=%s\n", url, access.token)
	}
	server := &http.Server{
		Handler: g.routes(), ErrorLog: logger, ConnContext: noteAccount, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (c *Config) listen() (listener net.Listener, url string, err error) {
	var secure *tls.Config
	if c.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
		if err != nil {
			return nil, "", fmt.Errorf("cannot use --tls-cert and --tls-key, which must be a pair in PEM: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	}
	if listener, err = net.Listen("tcp", c.Listen); err != nil {
		return nil, "", fmt.Errorf("%w; choose another address with --listen", err)
	}
	name, _, _ := net.SplitHostPort(c.Listen)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	if name == "" || net.ParseIP(name).IsUnspecified() {
		name, _ = os.Hostname()
	}
	if secure == nil {
		return listener, "http://" + net.JoinHostPort(name, port) + "/", nil
	}
	return tls.NewListener(listener, secure), "https://" + net.JoinHostPort(name, port) + "/", nil
}
