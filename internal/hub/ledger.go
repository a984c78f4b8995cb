package hub

import (
	"slices"
	"sync"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

// maxSettled is how many settled approvals a session remembers.
const maxSettled = 256

// ledger makes sure that each ask of a session is put to the agent once,
// however often and from however many clients it is answered.
type ledger struct {
	mu sync.Mutex
	// entries are oldest first.
	entries []*entry
}

// entry is a decision that has been made, or is on its way to the agent.
type entry struct {
	id       string
	decision wire.Decision // empty if it was made where we could not see
	// inFlight is closed once the agent has replied, and is then nil.
	inFlight chan struct{}
}

func (l *ledger) find(id string) *entry {
	if i := slices.IndexFunc(l.entries, func(e *entry) bool { return e.id == id }); i >= 0 {
		return l.entries[i]
	}
	return nil
}

func (l *ledger) put(e *entry) {
	l.forget(e.id)
	l.entries = append(l.entries[max(0, len(l.entries)-maxSettled):], e)
}

func (l *ledger) forget(id string) {
	l.entries = slices.DeleteFunc(l.entries, func(e *entry) bool { return e.id == id })
}

// follow takes in what the agent says of its approvals.
func (l *ledger) follow(rows []wire.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, row := range rows {
		switch a := row.Approval; {
		case a == nil:
		case a.Status == wire.Pending:
			l.forget(a.ID) // asked again after a lost connection
		case a.Decision != "" || l.find(a.ID) == nil:
			l.put(&entry{id: a.ID, decision: a.Decision})
		}
	}
}

// undecided drops the asks that the agent has had our answer to, and is yet to
// report as settled.
func (l *ledger) undecided(asks []lanes.Ask) []lanes.Ask {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(asks), func(ask lanes.Ask) bool {
		e := l.find(ask.ID)
		return e != nil && e.inFlight == nil
	})
}

// decide calls send unless the approval has been decided before. If send fails,
// the approval stays open.
func (l *ledger) decide(id string, decision wire.Decision, send func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for e := l.find(id); e != nil; e = l.find(id) {
		switch {
		case e.inFlight == nil && e.decision == decision:
			return nil
		case e.inFlight == nil:
			return wire.AlreadyResolved.Errorf("%s has already been answered", id)
		case e.decision != decision:
			return wire.NotAccepting.Errorf("another answer to %s is on its way to the agent", id)
		}
		twin := e.inFlight
		l.mu.Unlock()
		<-twin
		l.mu.Lock()
	}
	ours := &entry{id: id, decision: decision, inFlight: make(chan struct{})}
	l.put(ours)
	l.mu.Unlock()
	err := send()
	l.mu.Lock()
	close(ours.inFlight)
	ours.inFlight = nil
	if err != nil && l.find(id) == ours {
		l.forget(id)
	}
	return err
}
