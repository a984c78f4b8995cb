package channel

import (
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A loan is one connection to a keeper. The keeper sends a byte, with a channel's
// pipes if it has one. The borrower sends them back, or hangs up to have the
// session ended.

// lendPatience covers a keeper that is stopped.
const lendPatience = 500 * time.Millisecond

// borrow returns a channel or, if the keeper has none, the connection to it.
func borrow(dir string, t Target) (*Channel, *net.UnixConn) {
	if dir == "" {
		return nil, nil
	}
	keeper, err := atShortPath(dir, t.name()+".sock", func(path string) (*net.UnixConn, error) {
		return net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	})
	if err != nil {
		return nil, nil
	}
	_ = keeper.SetReadDeadline(time.Now().Add(lendPatience))
	lent, ok := receivePipes(keeper)
	if !ok {
		return nil, keeper
	}
	return &Channel{pipes: lent, release: func(fit bool) {
		if fit {
			lent.send(keeper)
		}
		_ = keeper.Close()
	}}, nil
}

// descriptors does without File.Fd, which would make the pipes blocking.
func (p pipes) descriptors() (fds []int) {
	for _, f := range p {
		if raw, err := f.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { fds = append(fds, int(fd)) })
		}
	}
	return fds
}

func (p pipes) send(conn *net.UnixConn) {
	_, _, _ = conn.WriteMsgUnix([]byte{1}, unix.UnixRights(p.descriptors()...), nil) // else the other side gets none
}

func receivePipes(conn *net.UnixConn) (p pipes, ok bool) {
	control := make([]byte, unix.CmsgSpace(4*len(p)))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return p, false
	}
	messages, _ := unix.ParseSocketControlMessage(control[:size])
	if len(messages) == 0 {
		return p, false
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	for i, fd := range fds[:min(len(fds), len(p))] {
		p[i] = os.NewFile(uintptr(fd), "channel")
	}
	if len(fds) != len(p) {
		p.close()
	}
	return p, len(fds) == len(p)
}

// silent reports whether the session is open, with nothing left over to read.
func (p pipes) silent() bool {
	var polled []unix.PollFd
	for _, fd := range p.descriptors()[1:] {
		polled = append(polled, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	ready, err := unix.Poll(polled, 0)
	return ready == 0 && err == nil
}
