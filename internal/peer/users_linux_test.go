package peer

import (
	"cmp"
	"io"
	"net"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	childEnv = "PEER_TEST_CHILD"
	otherUID = 12345
)

// TestMain doubles as another user, who opens a socket and hands it over on
// stdin. A socket belongs to its creator, whoever goes on to use it.
func TestMain(m *testing.M) {
	if os.Getenv(childEnv) == "" {
		os.Exit(m.Run())
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err == nil {
		err = unix.Sendmsg(0, []byte{0}, unix.UnixRights(fd), nil, 0)
	}
	if err != nil {
		panic(err)
	}
}

// strangersSocket returns a new TCP socket, and a uid to which it is foreign.
// Only root can have another user open one; anyone else claims to be another.
func strangersSocket(t *testing.T) (fd, us int) {
	t.Helper()
	if uid := os.Geteuid(); uid != 0 {
		fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		must(t, err)
		return fd, uid + 1
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	defer unix.Close(pair[0])
	stdin := os.NewFile(uintptr(pair[1]), "handover")
	defer stdin.Close()

	cmd := exec.Command("/proc/self/exe") // the build directory is closed to others
	cmd.Env = []string{childEnv + "=1", "GORACE=atexit_sleep_ms=0"}
	cmd.Stdin = stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: otherUID, Gid: otherUID}}
	must(t, cmd.Run())

	control := make([]byte, unix.CmsgSpace(4))
	_, _, _, _, err = unix.Recvmsg(pair[0], make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	must(t, err)
	messages, err := unix.ParseSocketControlMessage(control)
	must(t, err)
	fds, err := unix.ParseUnixRights(&messages[0])
	must(t, err)
	return fds[0], 0
}

func loopback(port int) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}

func TestClientOfAnotherUser(t *testing.T) {
	ln := listen(t, "127.0.0.1:0")
	fd, us := strangersSocket(t)
	must(t, unix.Connect(fd, loopback(ln.Addr().(*net.TCPAddr).Port)))
	conn := accept(t, ln)
	wantStranger(t, checkClient(conn, us))
	if owner, err := Owner(conn); err != nil || owner != cmp.Or(os.Geteuid(), otherUID) {
		t.Errorf("its owner is %d, %v", owner, err)
	}

	// Its closed socket must not pass as root's.
	must(t, unix.Close(fd))
	_, _ = io.Copy(io.Discard, conn)
	wantStranger(t, checkClient(conn, us))
}

func TestOnlyRootIsAClientOfEveryone(t *testing.T) {
	ln := listen(t, "127.0.0.1:0")
	connect(t, ln)
	err := checkClient(accept(t, ln), os.Geteuid()+1)
	if (err == nil) != (os.Geteuid() == 0) {
		t.Errorf("as a client of another user, uid %d got %v", os.Geteuid(), err)
	}
}

func TestDialSendsNothingToAnotherUser(t *testing.T) {
	fd, us := strangersSocket(t)
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	must(t, unix.Bind(fd, loopback(0)))
	must(t, unix.Listen(fd, 1))
	ln, err := net.FileListener(file)
	must(t, err)
	defer ln.Close()

	if conn, err := dial(t.Context(), "tcp", ln.Addr().String(), us); conn != nil {
		t.Fatal("connected to a stranger")
	} else {
		wantStranger(t, err)
	}
	if sent, err := io.ReadAll(accept(t, ln)); len(sent) > 0 || err != nil {
		t.Errorf("the stranger read %q, %v; want a clean close", sent, err)
	}
}

func TestNotEvenRootIsAServerOfEveryone(t *testing.T) {
	_, err := dial(t.Context(), "tcp", listen(t, "127.0.0.1:0").Addr().String(), os.Geteuid()+1)
	wantStranger(t, err)
}
