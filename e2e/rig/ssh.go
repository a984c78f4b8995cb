package rig

import (
	"context"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const sshdConfig = `HostKey %[1]s/host_key
AuthorizedKeysFile %[1]s/user_key.pub
AuthenticationMethods publickey
PermitRootLogin prohibit-password
PermitUserRC no
StrictModes no
DisableForwarding yes
SetEnv %[2]s
ForceCommand cd && . %[1]s/login
`

const sshConfig = `HostName 127.0.0.1
Port %[2]d
User %[3]s
HostKeyAlias world
UserKnownHostsFile %[1]s/known_hosts
GlobalKnownHostsFile /dev/null
StrictHostKeyChecking yes
IdentityFile %[1]s/user_key
IdentitiesOnly yes
IdentityAgent none
BatchMode yes
LogLevel ERROR
`

// SSH is a way into a world through a real OpenSSH client and server.
type SSH struct {
	world  *World
	client string
	// dir holds the keys and the configuration.
	dir string
	*relay
}

// SSH starts a private sshd. Its commands get what "ssh host command" gives on
// a real machine: no locale, no profile, and a PATH with only the system's
// programs and the product.
func (w *World) SSH(tb testing.TB) *SSH {
	tb.Helper()
	return w.startSSH(tb, filepath.Dir(Binary(tb))+":"+w.bareEnv["PATH"])
}

func (w *World) startSSH(tb testing.TB, path string) *SSH {
	tb.Helper()
	tool := func(name string) string {
		found, err := findTool(name)
		check(tb, err)
		return found
	}
	account, err := user.Current()
	check(tb, err)
	dir, err := os.MkdirTemp(w.root, "ssh")
	check(tb, err)
	for _, key := range []string{"host_key", "user_key"} {
		w.mustRun("", tool("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(dir, key))
	}
	hostKey, err := os.ReadFile(filepath.Join(dir, "host_key.pub"))
	check(tb, err)
	w.WriteFile(filepath.Join(dir, "known_hosts"), "world "+string(hostKey))

	env := maps.Clone(w.bareEnv)
	env["PATH"] = path
	settings := `"` + strings.Join(environ(env), `" "`) + `"`
	serverConfig := w.WriteFile(filepath.Join(dir, "sshd_config"), fmt.Sprintf(sshdConfig, dir, settings))
	s := &SSH{world: w, client: tool("ssh"), dir: dir, relay: startRelay(tb, w.serveSSH(tb, tool("sshd"), serverConfig))}
	w.WriteFile(filepath.Join(dir, "ssh_config"), fmt.Sprintf(sshConfig, dir, s.port, account.Username))
	s.SetLogin("", "/bin/sh")
	return s
}

// SetLogin has later sessions run an sh script, which may print a banner, and
// then give the command to a shell.
func (s *SSH) SetLogin(script, shell string) {
	s.world.WriteFile(filepath.Join(s.dir, "login"), script+"\nexec "+shell+` -c "$SSH_ORIGINAL_COMMAND"`+"\n")
}

// Introduce lets another world's ssh reach this one as the hosts that match a
// pattern. ssh takes no notice of HOME, so a script gives it that world's configuration.
func (s *SSH) Introduce(to *World, pattern string) {
	config := filepath.Join(to.Home, ".ssh", "config")
	known, _ := os.ReadFile(config)
	to.WriteFile(config, fmt.Sprintf("%sHost %s\nInclude %s/ssh_config\n", known, pattern, s.dir))
	to.WriteFile(filepath.Join(to.binDir(), "ssh"), fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", s.client, config))
}

// Run runs a shell command in the world with the given input.
func (s *SSH) Run(stdin, command string) Result {
	s.world.tb.Helper()
	return s.world.run(stdin, s.client, "-F", filepath.Join(s.dir, "ssh_config"), "world", command)
}

// serveSSH runs an sshd for each connection, as inetd would. Holding the
// listener ourselves leaves no port to race for and no start-up to await.
func (w *World) serveSSH(tb testing.TB, sshd, config string) (port int) {
	tb.Helper()
	makePrivilegeSeparationDir(tb, w.Command(sshd, "-t", "-f", config))
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	check(tb, err)
	log := filepath.Join(filepath.Dir(config), "sshd.log")

	ctx, cancel := context.WithCancel(context.Background())
	var servers sync.WaitGroup
	env := w.Env()
	servers.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			cmd := exec.CommandContext(ctx, sshd, "-i", "-E", log, "-f", config)
			cmd.Env = env
			servers.Go(func() { serveConnection(cmd, conn) })
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		cancel()
		servers.Wait()
		if text, err := os.ReadFile(log); err == nil && tb.Failed() {
			tb.Logf("sshd log:\n%s", text)
		}
	})
	return int(netip.MustParseAddrPort(listener.Addr().String()).Port())
}

// serveConnection ignores errors, which the client sees as a closed connection.
func serveConnection(sshd *exec.Cmd, conn *net.TCPConn) {
	defer conn.Close()
	socket, err := conn.File()
	if err != nil {
		return
	}
	defer socket.Close()
	sshd.Stdin, sshd.Stdout = socket, socket
	_ = sshd.Run()
}

// makePrivilegeSeparationDir makes the empty directory that sshd needs as
// root, and that only the system's ssh service would otherwise make.
func makePrivilegeSeparationDir(tb testing.TB, configCheck *exec.Cmd) {
	tb.Helper()
	out, err := configCheck.CombinedOutput()
	if _, dir, missing := strings.Cut(string(out), "Missing privilege separation directory:"); missing {
		check(tb, os.MkdirAll(strings.TrimSpace(dir), 0o755))
	} else if err != nil {
		tb.Fatalf("sshd refuses its config: %v\n%s", err, out)
	}
}
