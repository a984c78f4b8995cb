package tmux

import (
	"context"
	"time"
)

// express reads quiet panes that write during a pass, which is long when there are
// hundreds of sessions. Its reads are extra: the schedule hears of the same writes
// once the pass is over.
type express struct {
	writes  []string
	waiting []Entry
	result  chan []Pane // nil unless a read is under way
}

// drain returns the terminals that were written to during a pass.
func (e *express) drain() (ttys []string) {
	ttys, e.writes, e.waiting = e.writes, nil, nil
	return ttys
}

// pass makes a call, and serves quiet panes meanwhile. The call may touch the
// schedule only through the function that it is given.
func (m *Monitor) pass(ctx context.Context, call func(onMonitor func(func())) ([]Pane, error)) (panes []Pane, err error) {
	steps, stepped, done := make(chan func()), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		panes, err = call(func(step func()) { steps <- step; <-stepped })
	}()
	for e := &m.express; ; {
		select {
		case <-done:
			return panes, err
		case step := <-steps:
			step()
			stepped <- struct{}{}
		case early := <-e.result:
			m.showEarly(early)
		case tty := <-m.written:
			e.writes = append(e.writes, tty)
			now := time.Now()
			for _, p := range m.panes {
				if p.TTY == tty && !p.Closed && p.quiet(now) {
					e.waiting = append(e.waiting, p.Entry)
				}
			}
		}
		if e.result == nil && e.waiting != nil {
			entries, result := e.waiting, make(chan []Pane, 1)
			e.waiting, e.result = nil, result
			time.AfterFunc(firstRead, func() {
				early, _ := m.client.Reread(ctx, entries) // the next pass reads them too
				result <- early
			})
		}
	}
}

// showEarly leaves out the panes that a listing has since found changed.
func (m *Monitor) showEarly(panes []Pane) {
	m.express.result = nil
	for _, pane := range panes {
		if p := m.panes[pane.Session]; p != nil && !p.Closed && p.ID == pane.ID && p.Server == pane.Server {
			m.show(p, pane)
		}
	}
}
