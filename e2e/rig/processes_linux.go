package rig

import (
	"os"
	"strconv"
	"strings"
)

// processEnvironments returns, by pid, the environments that we may read.
func processEnvironments() (map[int][]string, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	all := map[int][]string{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if env, err := os.ReadFile("/proc/" + entry.Name() + "/environ"); err == nil {
			all[pid] = strings.Split(string(env), "\x00")
		}
	}
	return all, nil
}
