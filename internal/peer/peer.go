// Package peer checks who owns the other end of a loopback TCP connection,
// which any account on the machine can open or listen for.
package peer

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
)

// ErrStranger means that the other end cannot be shown to be our own user's.
var ErrStranger = errors.New("peer is not our user")

// CheckClient returns nil only if the client of an accepted connection is
// provably our user or root. Like [Owner], it is for the moment of accept.
func CheckClient(conn net.Conn) error {
	return checkClient(conn, os.Geteuid())
}

// Dial connects to addr, and returns an error wrapping [ErrStranger], having
// sent nothing, unless the server is our own user's. A server that went away
// meanwhile is no stranger: that error wraps syscall.ECONNRESET.
// Dial fits http.Transport.DialContext.
func Dial(ctx context.Context, network, addr string) (net.Conn, error) {
	return dial(ctx, network, addr, os.Geteuid())
}

func dial(ctx context.Context, network, addr string, uid int) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, addr)
	if err != nil {
		return nil, err
	}
	if err := checkServer(conn, uid); err != nil {
		conn.Close()
		return nil, fmt.Errorf("dial %s %s: %w", network, addr, err)
	}
	return conn, nil
}
