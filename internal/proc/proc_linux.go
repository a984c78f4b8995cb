package proc

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// WrittenFiles returns the paths that pid has open for writing, without its pipes
// and sockets. The kernel appends " (deleted)" to the path of a file that was removed.
func WrittenFiles(pid int) []string {
	dir := procPath(pid, "fd/")
	fds, _ := os.ReadDir(dir)
	var paths []string
	for _, fd := range fds {
		path, _ := os.Readlink(dir + fd.Name())
		if !strings.HasPrefix(path, "/") {
			continue
		}
		// The link's mode is that of the descriptor, whose number may since have been reused.
		info, err := fd.Info()
		if again, _ := os.Readlink(dir + fd.Name()); err == nil && info.Mode()&0o200 != 0 && again == path {
			paths = append(paths, path)
		}
	}
	return paths
}

// Getenv returns the value of key in the environment that pid started with.
func Getenv(pid int, key string) string {
	environ, _ := os.ReadFile(procPath(pid, "environ"))
	for entry := range bytes.SplitSeq(environ, []byte{0}) {
		if value, ok := bytes.CutPrefix(entry, []byte(key+"=")); ok {
			return string(value)
		}
	}
	return ""
}

func withEnv(env map[string]string) []int {
	return slices.DeleteFunc(slices.Collect(maps.Keys(listPids())), func(pid int) bool {
		for key, value := range env {
			if Getenv(pid, key) != value {
				return true
			}
		}
		return false
	})
}

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}

// lookup reads /proc/pid/stat, in a third of os.ReadFile's system calls.
func lookup(pid int) (process, bool) {
	fd, err := unix.Open(procPath(pid, "stat"), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return process{}, false
	}
	defer unix.Close(fd)
	var buf [1024]byte
	n, err := unix.Read(fd, buf[:])
	if err != nil {
		return process{}, false
	}

	// Fields are counted from the end of the name, which may hold anything.
	const state, parent, threads, start = 0, 1, 17, 19
	fields := strings.Fields(string(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]))
	if len(fields) <= start {
		return process{}, false
	}
	p := process{id: id{pid: pid}}
	p.parent, _ = strconv.Atoi(fields[parent])
	p.start, _ = strconv.ParseInt(fields[start], 10, 64)
	// The state is the main thread's, and other threads can outlive it.
	p.zombie = fields[state] == "X" || fields[state] == "Z" && (fields[threads] == "0" || fields[threads] == "1")
	return p, true
}
