package bench

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// cpuOf reads a running process's own CPU clock, which unlike /proc is exact.
func cpuOf(pid int) time.Duration {
	const schedulerClock = 2
	var t unix.Timespec
	must(unix.ClockGettime(int32(^pid<<3|schedulerClock), &t))
	return time.Duration(t.Nano())
}

// childCPUOf is the CPU of the children that a process has reaped, to within
// childCPUError.
func childCPUOf(pid int) time.Duration {
	_, stat, _ := strings.Cut(string(got(os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)))), ") ")
	fields := strings.Fields(stat)
	return time.Duration(got(strconv.Atoi(fields[13]))+got(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}

// memoryOf returns a process's resident MB, now and at most.
func memoryOf(pid int) (now, peak float64) {
	for line := range strings.Lines(string(got(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))))) {
		_, _ = fmt.Sscanf(line, "VmRSS: %f", &now) // one line each matches
		_, _ = fmt.Sscanf(line, "VmHWM: %f", &peak)
	}
	return now / 1024, peak / 1024
}
