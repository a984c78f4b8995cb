package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/files"
)

// queue lets one mutation at a time have a file, under any of its names.
type queue struct {
	mu    sync.Mutex
	turns []*turn
	// ended counts the turns that are over.
	ended int
	// unsettled are the writes whose outcome is not known yet.
	unsettled []*turn
}

// turn is one mutation's hold on a file. The path covers a file that does not
// exist yet or has been replaced, and the inode its hard links.
type turn struct {
	target      channel.Target
	path, inode string
	over        chan struct{}
	lost        *files.UnsettledError
}

func (t *turn) sharesFile(other *turn) bool {
	return t.target == other.target && (t.path == other.path || t.inode != "" && t.inode == other.inode)
}

// progress changes whenever a file may have.
func (q *queue) progress() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ended
}

// hold calls mutate once the earlier mutations of the file are over, and their
// outcomes known.
func (q *queue) hold(ctx context.Context, target channel.Target, file *files.File, mutate func() error) error {
	ours := &turn{target: target, path: file.Path, inode: file.Inode, over: make(chan struct{})}
	defer q.leave(ours)
	q.mu.Lock()
	ahead := slices.Clone(q.turns)
	q.turns = append(q.turns, ours)
	q.mu.Unlock()
	for _, other := range ahead {
		if other.sharesFile(ours) {
			select {
			case <-other.over:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	if err := q.settle(ctx, ours); err != nil {
		return err
	}
	err := mutate()
	ours.lost, _ = errors.AsType[*files.UnsettledError](err)
	return err
}

func (q *queue) settle(ctx context.Context, ours *turn) error {
	q.mu.Lock()
	unsettled := slices.Clone(q.unsettled)
	q.mu.Unlock()
	for _, earlier := range unsettled {
		if !earlier.sharesFile(ours) {
			continue
		}
		if _, err := earlier.lost.Settle(ctx, earlier.target); errors.Is(err, earlier.lost) {
			return fmt.Errorf("nothing was written: an earlier write to %s lost its connection, and the host cannot yet say what became of it", earlier.path)
		}
		q.mu.Lock()
		q.unsettled = slices.DeleteFunc(q.unsettled, func(t *turn) bool { return t == earlier })
		q.mu.Unlock()
	}
	return nil
}

func (q *queue) leave(ours *turn) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.turns = slices.DeleteFunc(q.turns, func(t *turn) bool { return t == ours })
	if q.ended++; ours.lost != nil {
		q.unsettled = append(q.unsettled, ours)
	}
	close(ours.over)
}

// drain lets the writes that have started finish.
func (q *queue) drain() {
	q.mu.Lock()
	turns := slices.Clone(q.turns)
	q.mu.Unlock()
	for _, t := range turns {
		<-t.over
	}
}
