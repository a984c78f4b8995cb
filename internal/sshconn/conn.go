package sshconn

import (
	"io"
	"net"
	"sync"
	"time"
)

// Conn is a pair of pipes as a connection. It has no deadlines: closing it is
// what ends a read or a write.
type Conn struct {
	io.Reader
	io.Writer
	close func()
}

// NewConn returns a connection whose first Close calls onClose.
func NewConn(r io.Reader, w io.Writer, onClose func()) *Conn {
	return &Conn{r, w, sync.OnceFunc(onClose)}
}

// Close implements net.Conn.
func (c *Conn) Close() error { c.close(); return nil }

// LocalAddr implements net.Conn.
func (*Conn) LocalAddr() net.Addr { return &net.UnixAddr{Net: "pipe"} }

// RemoteAddr implements net.Conn.
func (c *Conn) RemoteAddr() net.Addr { return c.LocalAddr() }

// SetDeadline implements net.Conn.
func (*Conn) SetDeadline(time.Time) error { return nil }

// SetReadDeadline implements net.Conn.
func (*Conn) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline implements net.Conn.
func (*Conn) SetWriteDeadline(time.Time) error { return nil }
