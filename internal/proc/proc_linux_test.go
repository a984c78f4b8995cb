package proc

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWrittenFiles(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	file, err := os.Create(filepath.Join(dir, "a transcript.jsonl"))
	must(t, err)
	defer file.Close()
	must(t, os.WriteFile(filepath.Join(dir, "another's"), nil, 0o600))
	onlyRead, err := os.Open(filepath.Join(dir, "another's"))
	must(t, err)
	defer onlyRead.Close()
	cmd := command(os.Args[0], "plain")
	cmd.ExtraFiles = []*os.File{file, onlyRead}

	got := WrittenFiles(start(t, cmd)())
	notPath := func(path string) bool { return !filepath.IsAbs(path) }
	if !slices.Contains(got, file.Name()) || slices.Contains(got, onlyRead.Name()) || slices.ContainsFunc(got, notPath) {
		t.Errorf("WrittenFiles = %q, want only paths, with %q and no file that is only read", got, file.Name())
	}
}

func TestGetenv(t *testing.T) {
	cmd := command(os.Args[0], "plain")
	cmd.Env = append(cmd.Env, "PROC_AB=long", "PROC_A=x=y\nz")
	pid := start(t, cmd)()
	for key, want := range map[string]string{"PROC_A": "x=y\nz", "PROC_AB": "long", "PROC_": ""} {
		if got := Getenv(pid, key); got != want {
			t.Errorf("Getenv(%q) = %q, want %q", key, got, want)
		}
	}
}

func TestTreeKeepsAdoptedOrphans(t *testing.T) {
	must(t, unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
	defer func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) }()
	self := os.Getpid()
	cmd := command(os.Args[0], "plain plain")
	next := start(t, cmd)
	parent, orphan := next(), next()
	wantTree(t, self, self, parent, orphan)

	must(t, cmd.Process.Kill())
	awaitDeath(t, parent)
	wantTree(t, self, self, orphan) // past a zombie
	_ = cmd.Wait()
	wantTree(t, self, self, orphan) // and once that is reaped

	must(t, syscall.Kill(orphan, syscall.SIGKILL))
	_, err := syscall.Wait4(orphan, nil, 0, nil)
	must(t, err)
}

func TestIndexForgetsAReusedPid(t *testing.T) {
	self, pid := os.Getpid(), chain(t, "plain")()
	Tree(self)
	index.entries[pid] = entry{inode: index.entries[pid].inode + 1, parent: 0}
	wantTree(t, self, self, pid)
}
