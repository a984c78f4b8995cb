package peer

import (
	"fmt"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// findSocket returns the connected socket with these ends, or nil.
func findSocket(local, remote netip.AddrPort) (*socket, error) {
	table, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	for attempt := 0; err == unix.ENOMEM && attempt < 3; attempt++ { // it grew meanwhile
		table, err = unix.SysctlRaw("net.inet.tcp.pcblist_n")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the table of sockets: %w", err)
	}
	return findInTable(table, local, remote, os.Geteuid())
}

// findListener has nothing to add, since a socket that awaits accept already has
// its listener's owner.
func findListener(netip.AddrPort) (*socket, error) { return nil, nil }
