package codex

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/proc"
)

const (
	rolloutPrefix = "rollout-"
	rolloutSuffix = ".jsonl"
	threadIDLen   = 36
	maxHeader     = 1 << 20
)

// threadID is an id or its start.
var threadID = lanes.Pattern(`^[0-9a-f-]{25,36}$`)

// store is codex's folder of rollouts, filed by the local day on which each
// thread began.
type store string

func storeOf(pane *lanes.Pane) store {
	return store(filepath.Join(pane.Folder("CODEX_HOME", ".codex"), "sessions"))
}

// around returns how the paths of rollouts begun near t start. The agent's time
// zone need not be ours.
func (s store) around(t time.Time) []string {
	var prefixes []string
	for _, days := range []int{0, -1, 1} {
		prefixes = append(prefixes, filepath.Join(string(s), t.UTC().AddDate(0, 0, days).Format("2006/01/02"), rolloutPrefix))
	}
	return prefixes
}

// beganAt reads the time out of a version 7 id. Others are taken to be new.
func beganAt(thread string) time.Time {
	millis, err := strconv.ParseInt(thread[:8]+thread[9:13], 16, 64)
	if err != nil || thread[14] != '7' {
		return time.Now()
	}
	return time.UnixMilli(millis)
}

// rollouts lists the files that start with any of the prefixes.
func rollouts(prefixes []string) []string {
	var paths []string
	for _, prefix := range prefixes {
		paths = append(paths, lanes.Below(filepath.Dir(prefix))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !isRollout(path) })
}

// everywhere returns the prefixes of all days.
func (s store) everywhere() (prefixes []string) {
	for _, year := range lanes.Below(string(s)) {
		for _, month := range lanes.Below(year) {
			for _, day := range lanes.Below(month) {
				prefixes = append(prefixes, filepath.Join(day, rolloutPrefix))
			}
		}
	}
	return prefixes
}

func isRollout(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, rolloutPrefix) && strings.HasSuffix(name, rolloutSuffix) &&
		len(name) >= len(rolloutPrefix)+threadIDLen+len(rolloutSuffix)
}

// threadOf returns the id that ends a rollout's name.
func threadOf(path string) string {
	stem := strings.TrimSuffix(path, rolloutSuffix)
	return stem[len(stem)-threadIDLen:]
}

// find returns the rollout of the thread whose id starts so, if it exists yet.
func find(prefixes []string, thread string) string {
	paths := rollouts(prefixes)
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasPrefix(threadOf(path), thread) }); i >= 0 {
		return paths[i]
	}
	return ""
}

// header returns the first record's payload, unless a sub-agent wrote the file.
func header(path string) (meta gjson.Result, ok bool) {
	f, err := os.Open(path)
	if err != nil {
		return meta, false
	}
	defer f.Close()
	line, err := bufio.NewReader(io.LimitReader(f, maxHeader)).ReadString('\n')
	meta = gjson.Get(line, "payload")
	return meta, err == nil && meta.Get("thread_source").Str != "subagent" && !meta.Get("source.subagent").Exists()
}

// heldOpen returns the rollout that the pane's own codex is writing. It reads
// other threads' as it starts, and keeps its previous one open for a while, so the
// newest write decides.
func heldOpen(pane *lanes.Pane) (path string) {
	var newest time.Time
	for _, pid := range proc.Tree(pane.PID) {
		for _, open := range proc.WrittenFiles(pid) {
			if !isRollout(open) {
				continue
			}
			info, err := os.Stat(open)
			if _, ok := header(open); ok && err == nil && info.ModTime().After(newest) {
				path, newest = open, info.ModTime()
			}
		}
		if path != "" {
			break // any codex further down is one that the agent ran
		}
	}
	return path
}

// onlyCandidate returns the one rollout begun in the pane's directory since the
// session was created, or nothing if there are more.
func onlyCandidate(prefixes []string, pane *lanes.Pane) string {
	here := []string{pane.Workdir, pane.RealWorkdir()}
	return lanes.Sole(rollouts(prefixes), func(path string) bool {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(pane.CreatedAt.Add(-time.Second)) {
			return false
		}
		meta, ok := header(path)
		return ok && slices.Contains(here, meta.Get("cwd").Str) && !lanes.RecordTime(meta.Get("timestamp"), time.Time{}).Before(pane.CreatedAt)
	})
}
