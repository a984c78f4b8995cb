package proc

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func wantGone(t *testing.T, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		if Alive(pid) {
			t.Errorf("%d is still alive", pid)
		}
	}
}

func TestEndReturnsOnceAllAreGone(t *testing.T) {
	bystander := chain(t, "plain")()
	next := chain(t, "plain plain plain")
	root, orphan, stopped := next(), next(), next()
	family := Hold(root)
	must(t, syscall.Kill(stopped, syscall.SIGSTOP))
	must(t, syscall.Kill(root, syscall.SIGKILL))
	awaitDeath(t, root)

	const grace = 30 * time.Second
	began := time.Now()
	family.End(grace)
	if time.Since(began) >= grace {
		t.Error("End waited out the grace")
	}
	wantGone(t, orphan, stopped)
	if !Alive(bystander) {
		t.Error("End ended a bystander")
	}
}

func TestEndKillsTheStubbornAfterGrace(t *testing.T) {
	next := chain(t, "plain stubborn stubborn")
	a, b, c := next(), next(), next()

	const grace = 50 * time.Millisecond
	began := time.Now()
	Hold(a).End(grace)
	if took := time.Since(began); took < grace {
		t.Errorf("End gave only %v of grace", took)
	}
	wantGone(t, a, b, c)
}

func TestEndKillsDescendantsGainedSinceHold(t *testing.T) {
	next := chain(t, "breeder stubborn stubborn")
	root := next()
	family := Hold(root)
	must(t, syscall.Kill(root, syscall.SIGTERM))
	child, grandchild := next(), next()
	family.End(0)
	wantGone(t, root, child, grandchild)
}

func TestEndSparesItsCaller(t *testing.T) {
	next := chain(t, "stubborn ender")
	parent, ender := next(), next() // the ender reports after ending its parent's tree
	wantGone(t, parent)
	if !Alive(ender) {
		t.Error("the caller is gone")
	}
}

func TestEndSparesAReusedPid(t *testing.T) {
	pid := chain(t, "plain")()
	family := Hold(pid)
	family.members[0].start-- // as if we held an earlier owner of the pid
	family.End(0)
	if !Alive(pid) {
		t.Error("the pid's new owner was ended")
	}
}

func TestEndOfAProcessAlreadyGone(t *testing.T) {
	cmd := command(os.Args[0], "plain")
	must(t, cmd.Run())
	Hold(cmd.Process.Pid).End(time.Hour)
}
