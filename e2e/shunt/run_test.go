package shunt

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"shed-ext-rc/e2e/rig"
)

func TestRun(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		for range 2 { // on its own channel, and then on the keeper's
			p.equal("streams", p.shunt("run", "@web", "echo out | tr o O; printf err >&2; exit 7"), rig.Result{Stdout: "Out\n", Stderr: "err", Code: 7})
			p.equal("words", p.must("run", "web", "printf", "[%s]", "a b", hostile), "[a b]["+hostile+"]")
			p.warm()
		}
		data := noise(5 << 20)
		p.equal("binary, across watchdog ticks", p.near.Exec(data, "shunt", "run", "@web", "cat; sleep 1.2; printf '\\377'").Stdout == data+"\xff", true)
		p.equal("unread input", p.near.Exec("touch pwned\n", "shunt", "run", "@web", "true").Code, 0)
		p.exits(p.shunt("run", "@web", "exit 255"), 255, "")
		p.equal("planted", names(p.far.Home), []string(nil))
		p.equal("connections", p.ssh.Connections(), 1)
	})
}

func TestOutputThatIsLateOrMustWait(t *testing.T) {
	p := newPair(t)
	p.equal("late", p.must("run", "@web", "exec > >(sleep 0.05; cat); echo hello"), "hello\n")
	p.equal("past a job that stays", p.must("run", "@web", "sleep 604 & echo started"), "started\n")
	p.exits(p.shunt("run", "@web", "trap 'exit 3' TERM; kill 0; sleep 5"), 3, "")
	// As node does, this makes its stdout non-blocking, and fills it while nobody reads.
	const flood = `perl -MFcntl -e 'fcntl STDOUT, F_SETFL, O_NONBLOCK; for ($n = 2e7; $n > 0;) { $n -= syswrite(STDOUT, "x" x 1000) // select undef, undef, undef, .01 }'`
	p.equal("to a slow reader", strings.TrimSpace(p.near.Exec("", "sh", "-c", `shunt run @web "$0" | (sleep 2.5; wc -c)`, flood).Stdout), "20000000")
}

func TestTwentyCallsAtOnce(t *testing.T) {
	p := newPair(t)
	for round := range 2 {
		var cmds []*exec.Cmd
		var outputs []*strings.Builder
		for i := range 20 {
			cmd, output := p.start("run", "@web", fmt.Sprintf("touch %d.%d; until [ $(ls %[1]d.* | wc -l) = 20 ]; do sleep 0.1; done; echo %[2]d", round, i))
			cmds, outputs = append(cmds, cmd), append(outputs, output)
		}
		for i, cmd := range cmds {
			_ = cmd.Wait()
			p.equal("output", outputs[i].String(), fmt.Sprintln(i))
		}
	}
}

func TestAnInterruptedCommandDiesThere(t *testing.T) {
	p := newPair(t)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL} {
		cmd, _ := p.start("run", "@web", "trap '' TERM; sleep 601 | (set -m; sleep 601 & wait)")
		p.await("it to start", func() bool { return len(p.far.Processes("601")) >= 3 })
		p.check(cmd.Process.Signal(signal))
		_ = cmd.Wait()
		p.await("it to die", func() bool { return len(p.far.Processes("601")) == 0 })
		p.warm()
	}
	p.must("run", "@web", "nohup sh -c 'sleep 2.5; touch survived' >/dev/null 2>&1 &")
	p.await("a finished command's job to go on", func() bool { return p.remote("survived") == "" })
}

func TestTheKeepersDeathInterruptsNobody(t *testing.T) {
	p := newPair(t)
	p.warm()
	cmd, output := p.start("run", "@web", "echo once >>ran; until [ -e go ]; do sleep 0.05; done; echo finished")
	p.await("it to start", func() bool { return p.remote("ran") == "once\n" })
	keepers := p.near.Processes("keeper")
	p.equal("keepers", len(keepers), 1)
	p.check(syscall.Kill(keepers[0], syscall.SIGKILL))
	p.must("run", "@web", "touch go")
	p.check(cmd.Wait())
	p.equal("its output and runs", output.String()+p.remote("ran"), "finished\nonce\n")
	p.warm()

	p.check(syscall.Kill(p.near.Processes("keeper")[0], syscall.SIGSTOP))
	p.equal("past a stopped keeper", p.must("run", "@web", "echo fine"), "fine\n")
}

func TestALostReplyIsNotAskedForAgain(t *testing.T) {
	p := newPair(t)
	p.warm()
	cmd, output := p.start("run", "@web", "echo once >>ran; sleep 602")
	p.await("it to start", func() bool { return p.remote("ran") == "once\n" })
	p.ssh.Cut()
	_ = cmd.Wait()
	p.exits(rig.Result{Stderr: output.String(), Code: cmd.ProcessState.ExitCode()}, 255, "may have run")
	p.await("it to die", func() bool { return len(p.far.Processes("602")) == 0 })
	p.equal("runs", p.must("run", "@web", "cat ran"), "once\n")
}

func TestSocketsArePrivateAndOptional(t *testing.T) {
	p := newPair(t)
	deep := p.near.Dir(strings.Repeat("deep/", 50))
	p.near.Setenv("XDG_RUNTIME_DIR", deep)
	p.check(os.Mkdir(deep+"/shunt", 0o755))
	p.warm()
	p.equal("connections", p.ssh.Connections(), 1)
	info, err := os.Stat(deep + "/shunt")
	p.check(err)
	p.equal("mode", info.Mode().Perm(), os.FileMode(0o700))

	p.near.Setenv("XDG_RUNTIME_DIR", "")
	p.near.WriteFile(".cache", "not a directory")
	p.equal("with nowhere for one", p.must("run", "@web", "echo fine"), "fine\n")
}

func TestJobs(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		p.equal("job", p.must("bg", "@web", "--name", " My Job! ", "until [ -e go ]; do sleep 0.1; done; printf over; exit 9"), "JOB=shunt-my-job\n")
		endless := strings.TrimSpace(strings.TrimPrefix(p.must("bg", "@web", "(set -m; sleep 603 &); sleep 603"), "JOB="))
		p.ssh.Cut()
		p.await("both to run", func() bool {
			return strings.Count(p.shunt("bg", "@web", "--list").Stdout, " loaded active running ") == 2
		})
		p.exits(p.shunt("bg", "@web", "true", "--name", "my-job"), 1, "still running")

		p.far.WriteFile("go", "")
		p.await("its end", func() bool {
			return strings.HasSuffix(p.must("bg", "@web", "--status", "shunt-my-job"), "over\n----\nLoadState=loaded\nExecMainStatus=9\nExecMainCode=1\nResult=exit-code\nSubState=failed\n")
		})
		p.equal("stop", p.must("bg", "@web", "--stop", endless), "stopped "+endless+"\n")
		p.equal("left", p.far.Processes("603"), []int(nil))
		p.exits(p.shunt("bg", "@web", "--status", "shunt-none"), 1, "LoadState=not-found")
		p.exits(p.shunt("bg", "@web", "--stop", "../x"), 2, "usage")
		p.exits(p.shunt("bg", "@web", "--lsit"), 2, "usage")
	})
}

func TestGet(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("payload")) }))
		defer server.Close()
		p.exits(p.shunt("get", "@web", server.URL, "missing"), 1, "missing")
		p.far.Dir("-down loads")
		log := strings.TrimSpace(p.must("get", "@web", server.URL+"/a;b", "-down loads"))
		p.await("the download", func() bool { return p.remote("-down loads/a;b") == "payload" && strings.Contains(read(log), "saved") })
		p.contains(log, "/shunt-wget-")
	})
}
