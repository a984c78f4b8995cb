package proc

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// The index remembers every process's parent, so that finding a tree takes one
// listing of /proc, and reads only the tree's members and what is new. (Not
// every kernel has /proc/pid/task/tid/children, and it costs a read per thread.)
//
// Two facts keep it right. A reused pid gets a new inode in /proc. And a
// process changes parent only when that parent dies, to an older ancestor.
var index struct {
	sync.Mutex
	entries map[int]entry
}

type entry struct {
	inode  uint64
	parent int
}

// candidates returns current rows that include all of root's descendants.
func candidates(root int) []process {
	children := childrenByParent()
	var rows []process
	for queue := []int{root}; len(queue) > 0; queue = queue[1:] {
		for _, pid := range children[queue[0]] {
			queue = append(queue, pid)
			if p, ok := lookup(pid); ok {
				rows = append(rows, p)
			}
		}
		delete(children, queue[0]) // so that a cycle cannot trap us
	}
	return rows
}

// childrenByParent updates the index and returns its inverse. The orphans of a
// zombie stay listed under it until it is reaped.
func childrenByParent() map[int][]int {
	index.Lock()
	defer index.Unlock()
	inodes := listPids()
	known := func(pid int) bool {
		e, ok := index.entries[pid]
		return ok && e.inode == inodes[pid]
	}
	entries := make(map[int]entry, len(inodes))
	children := make(map[int][]int)
	for pid, inode := range inodes {
		parent := index.entries[pid].parent
		if !known(pid) || parent != 0 && !known(parent) {
			p, ok := lookup(pid)
			if !ok {
				continue
			}
			parent = p.parent
		}
		entries[pid] = entry{inode, parent}
		children[parent] = append(children[parent], pid)
	}
	index.entries = entries
	return children
}

// listPids returns the inode of each process's directory in /proc. The listing
// carries them, but os.ReadDir would need a stat for each.
func listPids() map[int]uint64 {
	fd, err := unix.Open("/proc", unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	const lengthAt, nameAt = 16, 19 // in struct linux_dirent64
	inodes := make(map[int]uint64)
	var buf [8192]byte
	for {
		n, err := unix.Getdents(fd, buf[:])
		if err != nil || n == 0 {
			return inodes
		}
		for rest := buf[:n]; len(rest) > 0; rest = rest[binary.NativeEndian.Uint16(rest[lengthAt:]):] {
			name, _, _ := bytes.Cut(rest[nameAt:], []byte{0})
			if pid, err := strconv.Atoi(string(name)); err == nil {
				inodes[pid] = binary.NativeEndian.Uint64(rest)
			}
		}
	}
}
