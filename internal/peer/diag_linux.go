package peer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"
)

// findSocket returns the connected socket with these ends, or nil if no process
// holds one. Not every answer is that socket: after a close it is a remnant
// that claims uid 0, and after a reset it is whoever listens on the port.
func findSocket(local, remote netip.AddrPort) (*socket, error) {
	id := newSockID(local, remote)
	msg, err := query(local.Addr(), id)
	if msg == nil || msg.Inode == 0 || msg.State == stateListen ||
		msg.ID.LocalPort != id.LocalPort || msg.ID.RemotePort != id.RemotePort {
		return nil, err
	}
	return &socket{uid: int(msg.UID)}, nil
}

// findListener returns the socket that takes connections to addr, or nil.
func findListener(addr netip.AddrPort) (*socket, error) {
	msg, err := query(addr.Addr(), newSockID(addr, netip.AddrPort{}))
	if msg == nil || msg.Inode == 0 || msg.State != stateListen {
		return nil, err
	}
	return &socket{uid: int(msg.UID)}, nil
}

const stateListen = 10 // TCP_LISTEN

// The structures of linux/inet_diag.h, which x/sys lacks.
type (
	sockID struct {
		LocalPort, RemotePort [2]byte // big-endian
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                uint64
	}
	diagRequest struct {
		Header                 unix.NlMsghdr
		Family, Protocol, _, _ uint8
		States                 uint32
		ID                     sockID
	}
	diagMsg struct {
		_, State, _, _ uint8
		ID             sockID
		_, _, _        uint32
		UID, Inode     uint32
	}
)

func newSockID(local, remote netip.AddrPort) sockID {
	id := sockID{Cookie: ^uint64(0)} // INET_DIAG_NOCOOKIE
	binary.BigEndian.PutUint16(id.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(id.RemotePort[:], remote.Port())
	copy(id.Local[:], local.Addr().AsSlice())
	copy(id.Remote[:], remote.Addr().AsSlice())
	return id
}

// query asks the kernel which socket would receive a packet for id, in the
// address family of addr. It returns nil if none would.
func query(addr netip.Addr, id sockID) (*diagMsg, error) {
	req := diagRequest{Family: unix.AF_INET, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: id}
	if addr.Is6() {
		req.Family = unix.AF_INET6
	}
	req.Header = unix.NlMsghdr{Len: uint32(binary.Size(req)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	msg, err := exchange(req)
	if err != nil && !errors.Is(err, unix.ENOENT) {
		return nil, fmt.Errorf("sock_diag: %w", err)
	}
	return msg, nil
}

func exchange(req diagRequest) (*diagMsg, error) {
	packet, err := binary.Append(nil, binary.NativeEndian, req)
	if err != nil {
		return nil, err
	}
	// The kernel answers during the write, so the read never has to wait.
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, packet); err != nil {
		return nil, err
	}
	reply := make([]byte, 512) // attributes that do not fit are dropped
	n, err := unix.Read(fd, reply)
	if err != nil {
		return nil, err
	}

	var header unix.NlMsghdr
	start, err := binary.Decode(reply[:n], binary.NativeEndian, &header)
	if err != nil {
		return nil, err
	}
	if header.Type == unix.NLMSG_ERROR {
		return nil, unix.Errno(-int32(binary.NativeEndian.Uint32(reply[start:])))
	}
	msg := new(diagMsg)
	_, err = binary.Decode(reply[start:n], binary.NativeEndian, msg)
	return msg, err
}
