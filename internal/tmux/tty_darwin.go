package tmux

import (
	"errors"

	"golang.org/x/sys/unix"
)

const getTermios = unix.TIOCGETA

// kqueue would have to hold each terminal open, which can disturb its hangup.
func watchTTYs() (ttyWatch, error) {
	return nil, errors.New("macOS reports no writes to terminals")
}
