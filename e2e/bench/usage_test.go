package bench

import (
	"syscall"
	"time"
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
