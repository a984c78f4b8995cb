package soak

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// usage is what a process holds. Only Linux tells its descriptors.
type usage struct{ kilobytes, descriptors int }

func (w world) usageOf(pid int) usage {
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return usage{w.number(w.Exec("", "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Stdout), len(open)}
}

// checkLevel holds the last quarter of a run to its second, as the first is a warm-up.
func (w world) checkLevel(usages []usage) {
	level := func(what string, of func(usage) int) {
		var medians [4]int
		for quarter := range medians {
			var values []int
			for _, u := range usages[quarter*len(usages)/4 : ((quarter+1)*len(usages)+3)/4] {
				values = append(values, of(u))
			}
			slices.Sort(values)
			medians[quarter] = values[len(values)/2]
		}
		w.t.Logf("the hub's %s, by quarter: %v", what, medians)
		if *full && medians[3] > medians[1]+medians[1]/10 {
			w.t.Errorf("the hub's %s do not level off", what)
		}
	}
	level("resident kilobytes", func(u usage) int { return u.kilobytes })
	level("descriptors", func(u usage) int { return u.descriptors })
}

// checkGoroutines ends a hub that has no sessions, and counts what it still ran.
func (w world) checkGoroutines(subscribers int) {
	const perSubscriber, own = 2, 20
	pid := w.hubPID()
	w.check(syscall.Kill(pid, syscall.SIGQUIT))
	w.awaitNoProcess()
	path := w.Home + "/.shed-rc-hub/hub.log"
	log, dump, _ := strings.Cut(read(path), "SIGQUIT")
	count := len(regexp.MustCompile(`(?m)^goroutine `).FindAllString(dump, -1)) - strings.Count(dump, "\ncreated by runtime.")
	w.t.Logf("%d goroutines at the end, with %d subscribers", count, subscribers)
	w.require(count > 0 && count <= perSubscriber*subscribers+own, "goroutines are left over")
	w.WriteFile(path, log) // the dump would bury the evidence of any other failure
}
