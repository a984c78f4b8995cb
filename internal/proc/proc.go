// Package proc reads the process table and ends families of processes.
// A process that cannot be read, for whatever reason, counts as gone.
package proc

import "fmt"

// A process is one row of the process table.
type process struct {
	id
	parent int
	zombie bool
}

// An id tells a process from a later one with the same pid.
type id struct {
	pid   int
	start int64 // in the system's own unit
}

// Alive reports whether pid is running. A zombie is not.
func Alive(pid int) bool {
	_, ok := live(pid)
	return ok
}

// Identity names a running process as no other will be named, or is empty.
func Identity(pid int) string {
	if p, ok := live(pid); ok {
		return fmt.Sprintf("%d-%d", p.pid, p.start)
	}
	return ""
}

// Tree returns pid and its live descendants, parents first, or nil if pid is
// gone.
func Tree(pid int) []int {
	var pids []int
	for _, p := range tree(pid) {
		pids = append(pids, p.pid)
	}
	return pids
}

func live(pid int) (process, bool) {
	if pid <= 0 {
		return process{}, false
	}
	p, ok := lookup(pid)
	return p, ok && !p.zombie
}

func tree(pid int) []process {
	root, ok := live(pid)
	if !ok {
		return nil
	}
	children := make(map[int][]process)
	for _, p := range candidates(pid) {
		// The table is not read in one instant, so pid reuse could show the
		// root as its own descendant.
		if !p.zombie && p.pid != pid {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	found := []process{root}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].pid]...)
	}
	return found
}
