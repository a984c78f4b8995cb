package bench

import (
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// ps counts CPU in hundredths of a second and knows no peak of memory, so small
// figures are rough here.
func ps(pid int, flags ...string) string {
	return strings.TrimSpace(string(got(exec.Command("ps", append(flags, "-p", strconv.Itoa(pid))...).Output())))
}

func psTime(clock string) time.Duration {
	return got(time.ParseDuration(strings.Replace(clock, ":", "m", 1) + "s"))
}

func cpuOf(pid int) time.Duration { return psTime(ps(pid, "-o", "time=")) }

func childCPUOf(pid int) time.Duration { return psTime(ps(pid, "-S", "-o", "time=")) - cpuOf(pid) }

func memoryOf(pid int) (now, peak float64) {
	now = got(strconv.ParseFloat(ps(pid, "-o", "rss="), 64)) / 1024
	return now, now
}
