package proc

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"
)

const rolesEnv = "PROC_TEST_ROLES"

// TestMain doubles as a chain of processes, one per role, each in a session of
// its own. Each prints its pid when ready, and exits when the test closes stdin.
func TestMain(m *testing.M) {
	roles := os.Getenv(rolesEnv)
	if roles == "" {
		os.Exit(m.Run())
	}
	role, rest, _ := strings.Cut(roles, " ")
	term := make(chan os.Signal, 1)
	switch role {
	case "stubborn":
		signal.Ignore(syscall.SIGHUP, syscall.SIGTERM)
	case "breeder":
		signal.Notify(term, syscall.SIGTERM)
	case "ender":
		Hold(os.Getppid()).End(0)
	}
	fmt.Println(os.Getpid())
	go func() {
		if role == "breeder" {
			<-term
		}
		if rest != "" {
			cmd := command(os.Args[0], rest)
			cmd.Stdin, cmd.Stdout = os.Stdin, os.Stdout
			_ = cmd.Run()
		}
	}()
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func command(program, roles string) *exec.Cmd {
	cmd := exec.Command(program)
	cmd.Env = append(os.Environ(), rolesEnv+"="+roles, "GORACE=atexit_sleep_ms=0")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// start runs cmd and returns a function that waits for the chain's next pid.
func start(t testing.TB, cmd *exec.Cmd) (next func() int) {
	t.Helper()
	// Pipes of our own, because cmd.Wait would close StdinPipe under the orphans.
	stdin, toChain, err := os.Pipe()
	must(t, err)
	defer stdin.Close()
	fromChain, stdout, err := os.Pipe()
	must(t, err)
	defer stdout.Close()
	cmd.Stdin, cmd.Stdout = stdin, stdout
	must(t, cmd.Start())
	t.Cleanup(func() {
		toChain.Close()
		fromChain.Close()
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	lines := bufio.NewReader(fromChain)
	return func() (pid int) {
		t.Helper()
		_, err := fmt.Fscanln(lines, &pid)
		must(t, err)
		return pid
	}
}

func chain(t testing.TB, roles string) (next func() int) {
	t.Helper()
	return start(t, command(os.Args[0], roles))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func awaitDeath(t *testing.T, pid int) {
	t.Helper()
	for deadline := time.Now().Add(10 * time.Second); Alive(pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d is still alive", pid)
		}
	}
}
