package hub

import (
	"bytes"
	"context"
	"log"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"shed-ext-rc/internal/proc"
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
	runs             sync.WaitGroup
	// open ends when the runs must.
	open context.Context
	end  context.CancelFunc
}

func newNotifier(path string) *notifier {
	n := &notifier{path: path, waiting: make(chan struct{}, maxNotices), running: make(chan struct{}, maxNotifying)}
	n.open, n.end = context.WithCancel(context.Background())
	return n
}

// close gives the programs their full time, since the next hub takes their news
// for told, and then leaves none running.
func (n *notifier) close() {
	defer time.AfterFunc(notifyTimeout, n.end).Stop()
	n.runs.Wait()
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
	n.runs.Go(func() {
		n.running <- struct{}{}
		defer func() { <-n.running; <-n.waiting }()
		if output, err := n.run(notice); err != nil {
			log.Printf("%s: %s: %v: %s", notice.Slug, n.path, err, text.Preview(output))
		}
	})
}

// run returns what the program wrote to stderr, if it failed.
func (n *notifier) run(notice wire.Notice) (stderr string, err error) {
	ctx, cancel := context.WithTimeout(n.open, notifyTimeout)
	defer cancel()
	var output text.Tail
	cmd := proc.Group(ctx, syscall.SIGKILL, n.path)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(append(web.Encode(notice), '\n')), &output
	cmd.WaitDelay = time.Second
	err = cmd.Run()
	return output.String(), err
}
