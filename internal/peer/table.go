package peer

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"syscall"
)

// macOS's table of TCP sockets is a run of records, each starting with its length
// and kind. These are the parts of xinpcb_n and xsocket_n that we read.
const (
	kindSocket, kindEnds = 0x01, 0x10
	flagIPv4             = 0x01
)

type (
	endsRecord struct {
		_                     [16]byte
		RemotePort, LocalPort [2]byte // big-endian
		_                     [24]byte
		Flags                 uint8
		_                     [3]byte
		Remote, Local         [16]byte
	}
	socketRecord struct {
		_    [16]byte
		Type uint16
		_    [46]byte
		UID  uint32
	}
)

func (e *endsRecord) end(addr [16]byte, port [2]byte) netip.AddrPort {
	ip := netip.AddrFrom16(addr)
	if e.Flags&flagIPv4 != 0 {
		ip = netip.AddrFrom4([4]byte(addr[12:]))
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(port[:]))
}

// soleUserKey is how a person vouches for every account, where none can be told apart.
const soleUserKey = "SHED_SOLE_USER"

var errHidden = errors.New("this system hides who owns its sockets; if nobody else has an account here, export " + soleUserKey + "=1 in ~/.zshenv")

// findInTable returns the socket with these ends, or nil. The caller holds a
// socket itself, so a table without any of uid's is one that the system hides.
func findInTable(table []byte, local, remote netip.AddrPort, uid int) (*socket, error) {
	var ends endsRecord
	hidden := true
	for len(table) >= 8 {
		length, kind := int(binary.NativeEndian.Uint32(table)), binary.NativeEndian.Uint32(table[4:])
		if length < 8 || length > len(table) {
			break
		}
		var s socketRecord
		switch record := table[:length]; kind {
		case kindEnds:
			_, _ = binary.Decode(record, binary.NativeEndian, &ends)
		case kindSocket:
			_, _ = binary.Decode(record, binary.NativeEndian, &s)
		}
		// What is left of a closed socket is all zeros, which would pass for root.
		if s.Type == syscall.SOCK_STREAM {
			if ends.end(ends.Local, ends.LocalPort) == local && ends.end(ends.Remote, ends.RemotePort) == remote {
				return &socket{uid: int(s.UID)}, nil
			}
			hidden = hidden && int(s.UID) != uid
		}
		table = table[min(len(table), (length+7)&^7):]
	}
	switch {
	case !hidden:
		return nil, nil
	case os.Getenv(soleUserKey) == "1":
		return &socket{uid: uid}, nil
	default:
		return nil, errHidden
	}
}
