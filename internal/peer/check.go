package peer

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"syscall"
)

// A socket is a TCP socket that some process holds open.
type socket struct {
	uid int
}

// Owner returns the user whose client made an accepted loopback connection. Call
// it once, at accept: a client that has closed its socket has no owner.
func Owner(conn net.Conn) (uid int, err error) {
	us, them, err := ends(conn)
	if err != nil {
		return 0, err
	}
	client, err := findSocket(them, us)
	if client == nil {
		return 0, cmp.Or(err, errors.New("the client has hung up"))
	}
	return client.uid, nil
}

func checkClient(conn net.Conn, uid int) error {
	owner, err := Owner(conn)
	switch {
	case err != nil:
		return unproven(err)
	case owner != uid && owner != 0:
		return fmt.Errorf("%w: the client is uid %d", ErrStranger, owner)
	}
	return nil
}

func checkServer(conn net.Conn, uid int) error {
	us, them, err := ends(conn)
	if err != nil {
		return unproven(err)
	}
	// Until it is accepted the far end has no owner, and the listener speaks
	// for it. The listener is read first: if the port changed hands before
	// that, the far end is by now either accepted or reset.
	listener, err := findListener(them)
	if err != nil {
		return unproven(err)
	}
	server, err := findSocket(them, us)
	if err != nil {
		return unproven(err)
	}
	if server == nil {
		server = listener
	}
	switch {
	case server == nil:
		return syscall.ECONNRESET
	case server.uid != uid:
		return fmt.Errorf("%w: the server is uid %d", ErrStranger, server.uid)
	}
	return nil
}

// ends returns the addresses of a loopback TCP connection. It refuses any
// other, where a wildcard listener here would answer for a remote host.
func ends(conn net.Conn) (us, them netip.AddrPort, err error) {
	us, them = addrPort(conn.LocalAddr()), addrPort(conn.RemoteAddr())
	if !us.IsValid() || !them.Addr().IsLoopback() {
		return us, them, fmt.Errorf("%v is not a loopback TCP address", conn.RemoteAddr())
	}
	return us, them, nil
}

// addrPort unmaps IPv4 addresses, as the kernel files their sockets under IPv4.
func addrPort(addr net.Addr) netip.AddrPort {
	tcp, _ := addr.(*net.TCPAddr)
	ap := tcp.AddrPort() // invalid if tcp is nil
	return netip.AddrPortFrom(ap.Addr().Unmap(), ap.Port())
}

func unproven(cause error) error {
	return fmt.Errorf("%w: %w", ErrStranger, cause)
}
