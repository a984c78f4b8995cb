package hub

import (
	"bytes"
	"context"
	"log"
	"os/exec"
	"syscall"
	"time"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	notifyTimeout = 30 * time.Second
	// maxNotifying is how many notify programs run at once, and maxNotices how
	// many may be running or waiting to.
	maxNotifying, maxNotices = 16, 1024
)

// notifier runs the user's notify program, and makes nobody wait for it.
type notifier struct {
	path             string
	waiting, running chan struct{}
}

func newNotifier(path string) *notifier {
	return &notifier{path: path, waiting: make(chan struct{}, maxNotices), running: make(chan struct{}, maxNotifying)}
}

func (n *notifier) installed() bool {
	_, err := exec.LookPath(n.path)
	return err == nil
}

func (n *notifier) post(notice wire.Notice) {
	select {
	case n.waiting <- struct{}{}:
	default:
		log.Printf("%s: dropped a notice, as %d are waiting for %s", notice.Slug, maxNotices, n.path)
		return
	}
	go func() {
		n.running <- struct{}{}
		defer func() { <-n.running; <-n.waiting }()
		if output, err := n.run(notice); err != nil {
			log.Printf("%s: %s: %v: %s", notice.Slug, n.path, err, text.Preview(output))
		}
	}()
}

// run returns what the program wrote to stderr, if it failed.
func (n *notifier) run(notice wire.Notice) (stderr string, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
	defer cancel()
	var output text.Tail
	cmd := exec.CommandContext(ctx, n.path)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(append(web.Encode(notice), '\n')), &output
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	return output.String(), err
}
