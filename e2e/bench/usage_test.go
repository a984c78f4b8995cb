package bench

import (
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// childCPUError is two clock ticks: user and system time are each rounded down.
const childCPUError = 20 * time.Millisecond

// cpuDuring returns the CPU that running processes spend during work, with that
// of the commands that it runs and of their own children.
func cpuDuring(work func(), pids ...int) time.Duration {
	total := func() time.Duration {
		var children syscall.Rusage
		must(syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children))
		sum := time.Duration(children.Utime.Nano() + children.Stime.Nano())
		for _, pid := range pids {
			sum += cpuOf(pid)
		}
		return sum
	}
	before := total()
	work()
	return total() - before
}

// terminalsDuring counts the terminals that come or go on the whole machine
// during work. Each wakes every hub, so they spoil a measure of idleness.
func terminalsDuring(work func()) (count int) {
	watcher := got(fsnotify.NewWatcher())
	_ = watcher.Add("/dev/pts") // macOS has none, and its hub is not woken
	go func() {
		work()
		must(watcher.Close())
	}()
	for {
		select {
		case err := <-watcher.Errors:
			if err != nil { // an overflow, so there was plenty
				count++
			}
		case event, open := <-watcher.Events:
			if !open {
				return count
			}
			if event.Has(fsnotify.Create | fsnotify.Remove) {
				count++
			}
		}
	}
}
