package proc

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

func wantTree(t *testing.T, pid int, want ...int) {
	t.Helper()
	if got := Tree(pid); !slices.Equal(got, want) {
		t.Errorf("Tree(%d) = %v, want %v", pid, got, want)
	}
}

func TestTreeFollowsBirthsAndDeaths(t *testing.T) {
	self := os.Getpid()
	wantTree(t, self, self)
	next := chain(t, "plain plain plain")
	a, b, c := next(), next(), next()
	wantTree(t, self, self, a, b, c)
	wantTree(t, b, b, c)

	must(t, syscall.Kill(a, syscall.SIGKILL))
	awaitDeath(t, a)
	must(t, syscall.Kill(a, 0)) // unreaped, so a zombie
	wantTree(t, a)
	wantTree(t, self, self)
	wantTree(t, b, b, c)
}

func TestNoSuchProcess(t *testing.T) {
	for _, pid := range []int{-1, 0, math.MaxInt32} {
		if Alive(pid) || Tree(pid) != nil || WrittenFiles(pid) != nil || Getenv(pid, "PATH") != "" {
			t.Errorf("found a process %d", pid)
		}
	}
}

func TestNameThatLooksLikeAZombie(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	link := filepath.Join(t.TempDir(), "a) Z 1 (b")
	must(t, os.Symlink(self, link))
	pid := start(t, command(link, "plain"))()
	wantTree(t, os.Getpid(), os.Getpid(), pid)
}

func BenchmarkTree(b *testing.B) {
	for range 200 {
		chain(b, "plain")()
	}
	next := chain(b, "plain plain")
	pid, _ := next(), next()
	for b.Loop() {
		Tree(pid)
	}
}
