package rig

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// endProcesses kills the processes of the worlds at or below dir. They are
// known by their environment, because hubs and tmux servers leave the process
// tree. It repeats until none is left, as one may fork while it dies.
func endProcesses(dir string) error {
	inWorld := func(setting string) bool {
		return strings.HasPrefix(setting, "HOME="+dir+"/") || strings.HasPrefix(setting, "TMUX_TMPDIR="+dir+"/")
	}
	return poll(func() error {
		all, err := processEnvironments()
		if err != nil {
			return err
		}
		var found []int
		for pid, env := range all {
			if slices.ContainsFunc(env, inWorld) {
				found = append(found, pid)
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just exited.
			}
		}
		if len(found) > 0 {
			return fmt.Errorf("processes %v are still running", found)
		}
		return nil
	})
}

// Processes lists the world's processes that have a word among their arguments.
func (w *World) Processes(word string) (pids []int) {
	w.tb.Helper()
	all, err := processEnvironments()
	check(w.tb, err)
	for pid, env := range all {
		if !slices.Contains(env, "HOME="+w.Home) {
			continue
		}
		if args, _ := exec.Command("ps", "-ww", "-o", "args=", "-p", strconv.Itoa(pid)).Output(); slices.Contains(strings.Fields(string(args)), word) {
			pids = append(pids, pid)
		}
	}
	return pids
}
