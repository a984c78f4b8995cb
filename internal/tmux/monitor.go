package tmux

import (
	"context"
	"log"
	"sync/atomic"
	"time"
)

const (
	// firstRead lets a burst of writes land before a quiet pane is read.
	firstRead = time.Millisecond
	// quietGap is how long without writes makes a pane quiet again.
	quietGap = time.Second
	// Panes that keep writing are read together, on a grid. The slow one is for
	// when nobody is watching, or nothing but a spinner has moved for spinnerGap.
	fastGrid   = 250 * time.Millisecond
	slowGrid   = time.Second
	spinnerGap = 5 * time.Second
	// Sweeps catch what writes to no terminal, such as a rename. They are all that
	// an idle hub costs, so with many sessions they thin out.
	shortestSweep, longestSweep = 10 * time.Second, 30 * time.Second
	sweepPerSession             = 150 * time.Millisecond
	// relistGap limits listings, since any terminal on the machine can cause one.
	relistGap = 100 * time.Millisecond
	// retryGap is the pause after tmux failed.
	retryGap = time.Second

	// A write through /dev/tty fires on that path, whichever terminal it reaches.
	anyTerminal = "/dev/tty"
	// terminalsChanged is reported in place of a path when one comes or goes.
	terminalsChanged = ""
)

type ttyWatch interface {
	// arm asks to hear of the next write to a terminal, once.
	arm(tty string) error
	written() <-chan string
	close()
}

// Observer is told what a Monitor sees, from the monitor's goroutine.
type Observer interface {
	// Saw takes a fresh snapshot and says whether it differs from the session's
	// last one in more than a spinner. If so, another snapshot will follow.
	Saw(Pane) (changed bool)
	// Lost says that a session is gone.
	Lost(session string)
}

// Polling is the pace of listings where the kernel reports no writes.
type Polling struct {
	// Forced makes the monitor poll even where it need not.
	Forced bool
	// Watched and Unwatched apply with and without an audience.
	Watched, Unwatched time.Duration
}

// Monitor follows every session's pane, in passes of one tmux client each. A
// failed call changes nothing: a silent server is not an empty one.
type Monitor struct {
	client   *Client
	observer Observer
	polling  Polling
	ttys     ttyWatch // nil when polling
	audience atomic.Bool
	syncs    chan chan error
	wake     chan struct{}

	// The rest belongs to Run.
	panes     map[string]*followed
	sweptAt   time.Time
	relistAt  time.Time // zero unless a listing is wanted early
	holdUntil time.Time
	failing   bool
	written   <-chan string
	express   express
}

// followed is one pane's place in the schedule.
type followed struct {
	Entry
	due       time.Time // zero unless a read is wanted
	wrote     bool      // since the last read
	unwatched bool      // the kernel refused a watch
	readAt    time.Time
	shownAt   time.Time // of the newest snapshot that the observer has
	wroteAt   time.Time
	changedAt time.Time
}

// NewMonitor returns a monitor for Run to drive.
func NewMonitor(client *Client, observer Observer, polling Polling) *Monitor {
	m := &Monitor{
		client: client, observer: observer, polling: polling,
		syncs: make(chan chan error, 64), wake: make(chan struct{}, 1), panes: map[string]*followed{},
	}
	if !polling.Forced {
		var err error
		if m.ttys, err = watchTTYs(); err != nil {
			log.Printf("polling panes: %v", err)
		}
	}
	return m
}

// Polls reports whether the monitor goes without the kernel's help.
func (m *Monitor) Polls() bool { return m.ttys == nil }

// SetAudience says whether anyone is waiting for events.
func (m *Monitor) SetAudience(present bool) {
	m.audience.Store(present)
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Sync lists the sessions now, and returns once the observer has been told.
func (m *Monitor) Sync(ctx context.Context) error {
	result := make(chan error, 1)
	select {
	case m.syncs <- result:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run follows the panes until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	if m.ttys != nil {
		defer m.ttys.close()
		m.written = m.ttys.written()
	}
	timer := time.NewTimer(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-m.wake:
		case tty := <-m.written:
			m.noteWrite(tty, time.Now())
		case panes := <-m.express.result:
			m.showEarly(panes)
		case first := <-m.syncs:
			waiting := []chan error{first}
			for len(m.syncs) > 0 {
				waiting = append(waiting, <-m.syncs)
			}
			m.hasten(time.Now())
			err := m.settle(m.sweep(ctx))
			for _, result := range waiting {
				result <- err
			}
		case <-timer.C:
			if time.Now().Before(m.nextSweep()) {
				_ = m.settle(m.readDue(ctx))
			} else {
				_ = m.settle(m.sweep(ctx))
			}
		}
		for _, tty := range m.express.drain() {
			m.noteWrite(tty, time.Now())
		}
		timer.Reset(time.Until(m.nextPass()))
	}
}

// hasten brings forward the reads that are waiting for their grid.
func (m *Monitor) hasten(now time.Time) {
	for _, p := range m.panes {
		if !p.due.IsZero() {
			p.due = now
		}
	}
}

func (m *Monitor) noteWrite(tty string, now time.Time) {
	switch tty {
	case terminalsChanged:
		m.relistAt = earliest(m.relistAt, m.sweptAt.Add(relistGap))
	case anyTerminal:
		m.relistAt = earliest(m.relistAt, m.sweptAt.Add(fastGrid))
	}
	for _, p := range m.panes {
		if p.TTY != tty || p.Closed {
			continue
		}
		if p.quiet(now) {
			p.due = now.Add(firstRead)
		} else {
			p.due = earliest(p.due, m.nextGridPoint(p, now))
		}
		p.wrote, p.wroteAt = true, now
	}
}

func (p *followed) quiet(now time.Time) bool {
	return now.Sub(p.wroteAt) >= quietGap && p.due.IsZero()
}

func (m *Monitor) nextGridPoint(p *followed, now time.Time) time.Time {
	grid := slowGrid
	if m.audience.Load() && now.Sub(p.changedAt) < spinnerGap {
		grid = fastGrid
	}
	// Add keeps the monotonic clock, which Truncate would drop.
	return now.Add(grid - now.Sub(now.Truncate(grid)))
}

func (m *Monitor) nextSweep() time.Time {
	polls := m.Polls()
	for _, p := range m.panes {
		polls = polls || p.unwatched
	}
	pace := min(max(shortestSweep, sweepPerSession*time.Duration(len(m.panes))), longestSweep)
	if polls && m.audience.Load() {
		pace = m.polling.Watched
	} else if polls {
		pace = m.polling.Unwatched
	}
	return earliest(m.relistAt, m.sweptAt.Add(pace))
}

func (m *Monitor) nextPass() time.Time {
	next := m.nextSweep()
	for _, p := range m.panes {
		next = earliest(next, p.due)
	}
	if next.Before(m.holdUntil) {
		return m.holdUntil
	}
	return next
}

// sweep lists every session, and reads those that may have changed.
func (m *Monitor) sweep(ctx context.Context) error {
	now := time.Now()
	m.sweptAt, m.relistAt = now, time.Time{}
	if m.ttys != nil {
		_ = m.ttys.arm(anyTerminal) // the periodic sweep covers for it
	}
	var chosen []Entry
	panes, err := m.pass(ctx, func(onMonitor func(func())) ([]Pane, error) {
		return m.client.Survey(ctx, func(listed []Entry) []Entry {
			onMonitor(func() {
				m.reconcile(listed, now)
				chosen = m.takeDue(now)
			})
			return chosen
		})
	})
	if err == nil {
		m.deliver(chosen, panes)
	}
	return err
}

// reconcile brings the schedule in line with a listing.
func (m *Monitor) reconcile(listed []Entry, now time.Time) {
	current := make(map[string]*followed, len(listed))
	for _, entry := range listed {
		p := m.panes[entry.Session]
		if p == nil {
			p = &followed{}
		}
		p.Activity = entry.Activity
		if p.Entry != entry {
			p.shownAt = time.Time{}
		}
		// Activity counts whole seconds, so an equal one may hide newer output.
		if p.Entry != entry || p.due.IsZero() && entry.Activity >= p.readAt.Unix() {
			p.Entry, p.due = entry, now
		}
		current[entry.Session] = p
	}
	for session := range m.panes {
		if current[session] == nil {
			m.observer.Lost(session)
		}
	}
	m.panes = current
}

func (m *Monitor) readDue(ctx context.Context) error {
	chosen := m.takeDue(time.Now())
	if len(chosen) == 0 {
		return nil
	}
	panes, err := m.pass(ctx, func(func(func())) ([]Pane, error) { return m.client.Reread(ctx, chosen) })
	if err == nil {
		m.deliver(chosen, panes)
	}
	return err
}

// takeDue returns the panes to read, and watches them first so that no write
// can fall between the read and the watch.
func (m *Monitor) takeDue(now time.Time) []Entry {
	var due []Entry
	for _, p := range m.panes {
		if p.due.IsZero() || p.due.After(now.Add(firstRead)) {
			continue
		}
		// A closed pane still reports its terminal, which another may now have.
		p.unwatched = m.ttys != nil && !p.Closed && m.ttys.arm(p.TTY) != nil
		due = append(due, p.Entry)
	}
	return due
}

func (m *Monitor) deliver(asked []Entry, panes []Pane) {
	now := time.Now()
	for _, entry := range asked {
		m.panes[entry.Session].due = time.Time{}
	}
	if len(panes) < len(asked) {
		m.relistAt = earliest(m.relistAt, m.sweptAt.Add(relistGap))
	}
	for _, pane := range panes {
		p := m.panes[pane.Session]
		changed := m.show(p, pane)
		// The kernel reports a write before tmux has drawn it, so the last word
		// always goes to a read that nothing prompted.
		if changed || p.wrote {
			p.due = m.nextGridPoint(p, now)
		}
		p.wrote, p.readAt = false, pane.At
	}
}

// show tells the observer of a snapshot, unless a later one has overtaken it.
func (m *Monitor) show(p *followed, pane Pane) (changed bool) {
	if pane.At.Before(p.shownAt) {
		return false
	}
	p.shownAt = pane.At
	if changed = m.observer.Saw(pane); changed {
		p.changedAt = time.Now()
	}
	return changed
}

// settle paces retries and logs a failure once, however long it lasts.
func (m *Monitor) settle(err error) error {
	if err != nil {
		m.holdUntil = time.Now().Add(retryGap)
		m.relistAt = m.holdUntil
		if !m.failing {
			log.Printf("cannot read tmux: %v", err)
		}
	} else if m.failing {
		m.holdUntil = time.Time{}
		log.Print("tmux answers again")
	}
	m.failing = err != nil
	return err
}

// earliest returns the earlier of two times, where zero means never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
