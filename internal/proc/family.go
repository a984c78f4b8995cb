package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	pollInterval = 2 * time.Millisecond
	killWait     = time.Second // a process stuck in the kernel outlasts even SIGKILL
)

// A Family is a process tree as it once was. It keeps hold of members that
// have since lost their parent, and so their place in the tree.
type Family struct {
	members []id
}

// Hold remembers the tree of pid, without the calling process.
func Hold(pid int) *Family {
	f := new(Family)
	self := os.Getpid()
	for _, p := range tree(pid) {
		if p.pid != self {
			f.members = append(f.members, p.id)
		}
	}
	return f
}

// Adopt adds the processes that started with all of these variables, and their
// descendants. It finds those that left the tree before it was held, on Linux.
func (f *Family) Adopt(env map[string]string) {
	for _, pid := range withEnv(env) {
		f.members = append(f.members, Hold(pid).members...)
	}
	slices.SortFunc(f.members, func(a, b id) int { return a.pid - b.pid })
	f.members = slices.Compact(f.members) // a second SIGTERM may mean more than the first
}

// End sends SIGTERM to the members still alive and returns once all are gone.
// After grace it kills the survivors and any descendants they have gained.
func (f *Family) End(grace time.Duration) {
	f.signal(syscall.SIGTERM)
	f.signal(syscall.SIGCONT) // a stopped process cannot act on SIGTERM
	if f.wait(grace) {
		return
	}
	survivors := f.freeze()
	survivors.signal(syscall.SIGKILL)
	survivors.wait(killWait)
}

// freeze stops the live members and their descendants, and returns them. Each
// is stopped before its children are listed, so it cannot fork behind our back.
func (f *Family) freeze() *Family {
	frozen := new(Family)
	seen := make(map[id]bool)
	for queue := slices.Clone(f.members); len(queue) > 0; queue = queue[1:] {
		m := queue[0]
		if !seen[m] && m.signal(syscall.SIGSTOP) {
			frozen.members = append(frozen.members, m)
			queue = append(queue, Hold(m.pid).members...)
		}
		seen[m] = true
	}
	return frozen
}

func (f *Family) signal(sig syscall.Signal) {
	for _, m := range f.members {
		m.signal(sig)
	}
}

// wait reports whether all members went within limit. It polls, as they are
// not our children.
func (f *Family) wait(limit time.Duration) bool {
	deadline := time.Now().Add(limit)
	for slices.ContainsFunc(f.members, id.alive) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(pollInterval)
	}
	return true
}

func (m id) alive() bool {
	p, ok := live(m.pid)
	return ok && p.id == m
}

// signal reports whether it sent sig. On Linux the handle pins the process
// before its start time is checked; on macOS an instant remains for pid reuse.
func (m id) signal(sig syscall.Signal) bool {
	handle, err := os.FindProcess(m.pid)
	if err != nil {
		return false
	}
	defer func() { _ = handle.Release() }()
	return m.alive() && handle.Signal(sig) == nil
}
