//go:build !linux

package rig

import (
	"os/exec"
	"strconv"
	"strings"
)

// processEnvironments returns, by pid, the environments that we may read.
// They come mixed with the arguments, as ps does not tell the two apart.
func processEnvironments() (map[int][]string, error) {
	out, err := exec.Command("ps", "-xEww", "-o", "pid=,command=").Output()
	if err != nil {
		return nil, err
	}
	all := map[int][]string{}
	for line := range strings.Lines(string(out)) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if pid, err := strconv.Atoi(first); err == nil {
			all[pid] = strings.Fields(rest)
		}
	}
	return all, nil
}
