package tmux

import (
	"encoding/binary"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	getTermios = unix.TCGETS
	ptsDir     = "/dev/pts"
)

// inotify is the kernel's word on which terminal was written to. Its watches
// are one-shot, which fsnotify does not offer: a pane that floods then costs
// one event per read, not one per write.
type inotify struct {
	fd     int
	file   *os.File
	paths  chan string
	closed chan struct{}

	mu    sync.Mutex
	armed map[int]string
}

func watchTTYs() (ttyWatch, error) {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, fmt.Errorf("inotify: %w", err)
	}
	w := &inotify{
		fd: fd, file: os.NewFile(uintptr(fd), "inotify"),
		paths: make(chan string, 64), closed: make(chan struct{}), armed: map[int]string{},
	}
	go w.forward()
	if err = w.selfTest(); err == nil {
		_, err = unix.InotifyAddWatch(fd, ptsDir, unix.IN_CREATE|unix.IN_DELETE)
	}
	if err != nil {
		w.close()
		return nil, fmt.Errorf("inotify on terminals: %w", err)
	}
	return w, nil
}

func (w *inotify) arm(tty string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	wd, err := unix.InotifyAddWatch(w.fd, tty, unix.IN_MODIFY|unix.IN_ONESHOT)
	if err == nil {
		w.armed[wd] = tty
	}
	return err
}

func (w *inotify) written() <-chan string { return w.paths }

func (w *inotify) close() {
	close(w.closed)
	_ = w.file.Close()
}

func (w *inotify) forward() {
	buf := make([]byte, 4096)
	for {
		n, err := w.file.Read(buf)
		if err != nil {
			return
		}
		for rest := buf[:n]; len(rest) > 0; {
			var event unix.InotifyEvent
			size, _ := binary.Decode(rest, binary.NativeEndian, &event)
			rest = rest[size+int(event.Len):]
			if path, ok := w.subject(event); ok {
				select {
				case w.paths <- path:
				case <-w.closed:
					return
				}
			}
		}
	}
}

func (w *inotify) subject(event unix.InotifyEvent) (string, bool) {
	if event.Mask&(unix.IN_CREATE|unix.IN_DELETE|unix.IN_Q_OVERFLOW) != 0 {
		return terminalsChanged, true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	tty, ok := w.armed[int(event.Wd)]
	delete(w.armed, int(event.Wd))
	return tty, ok
}

// selfTest writes to a terminal of our own, since sandbox kernels may accept
// the watch and never fire it.
func (w *inotify) selfTest() error {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	defer master.Close()
	if err := unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		return err
	}
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err != nil {
		return err
	}
	tty, err := os.OpenFile(fmt.Sprintf("%s/%d", ptsDir, number), os.O_WRONLY|unix.O_NOCTTY, 0)
	if err != nil {
		return err
	}
	defer tty.Close()
	if err := w.arm(tty.Name()); err != nil {
		return err
	}
	if _, err := tty.WriteString("."); err != nil {
		return err
	}
	select {
	case <-w.paths:
		return nil
	case <-time.After(time.Second):
		return os.ErrDeadlineExceeded
	}
}
