// Package hubclient is the one typed client of the hub's API. A refusal comes
// back as a *wire.Error.
package hubclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"syscall"

	"shed-ext-rc/internal/peer"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const (
	// AddrKey is the variable that moves the hub to another port.
	AddrKey = "SHED_RC_HUB_ADDR"
	// DefaultAddr is where the hub listens otherwise.
	DefaultAddr = "127.0.0.1:1029"

	maxReply = 64 << 20
)

// ErrDown means that nothing listens on the hub's address.
var ErrDown = errors.New("the hub is not running")

// ParseAddr returns the address that a value of AddrKey selects. With a bad
// value that is the default, and the error says so.
func ParseAddr(value string) (string, error) {
	if value == "" {
		return DefaultAddr, nil
	}
	addr, err := netip.ParseAddrPort(value)
	if err != nil || addr.Addr() != netip.AddrFrom4([4]byte{127, 0, 0, 1}) || addr.Port() == 0 {
		return DefaultAddr, fmt.Errorf("ignoring %s=%q: it must be 127.0.0.1:<port>", AddrKey, value)
	}
	return addr.String(), nil
}

// Client talks to one hub. It uses no proxy, follows no redirect, and sends
// nothing to a listener that another user owns.
type Client struct {
	Addr      string
	transport http.RoundTripper
}

// New returns a client of the hub at addr.
func New(addr string) *Client {
	return &Client{Addr: addr, transport: &http.Transport{DialContext: peer.Dial, DisableKeepAlives: true, DisableCompression: true}}
}

// call sends request and fills reply, each as JSON unless it is nil.
func (c *Client) call(ctx context.Context, method, path string, request, reply any) error {
	var body bytes.Buffer
	if request != nil {
		if err := text.WriteJSON(&body, request); err != nil {
			return err
		}
	}
	response, err := c.open(ctx, method, path, &body)
	if err != nil {
		return err
	}
	defer response.Close()
	if reply == nil {
		return nil
	}
	return json.NewDecoder(io.LimitReader(response, maxReply)).Decode(reply)
}

// open returns the body of a successful reply.
func (c *Client) open(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+c.Addr+path, body)
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return nil, ErrDown
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	var refusal wire.Error
	if json.NewDecoder(io.LimitReader(response.Body, maxReply)).Decode(&refusal) != nil || refusal.Code == "" {
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return nil, &refusal
}
