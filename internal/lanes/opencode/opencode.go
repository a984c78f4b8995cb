// Package opencode is the lane of opencode, whose terminal UI runs an HTTP
// server of its own.
package opencode

import (
	"crypto/rand"
	"fmt"
	"net"
	"strings"

	"shed-ext-rc/internal/lanes"
)

const (
	portKey     = "SHED_RC_OPENCODE_PORT"
	passwordKey = "OPENCODE_SERVER_PASSWORD"
	usernameKey = "OPENCODE_SERVER_USERNAME"
	username    = "opencode"
	// autoKey marks a session in which opencode answers its own asks.
	autoKey = "SHED_RC_OPENCODE_AUTO"
)

// Agent is the opencode terminal UI.
type Agent struct{}

// Program implements lanes.Agent.
func (Agent) Program() lanes.Program {
	return lanes.Program{
		Name: "opencode", Executable: "opencode", Install: "npm install -g opencode-ai", Tested: "1.19.5",
		Settings: []string{portKey, passwordKey, autoKey},
		Markers:  []string{"OPENCODE", "OPENCODE_PID", "AGENT", portKey, passwordKey, autoKey},
	}
}

// Launch implements lanes.Agent. Without a password, any local user or web page
// could drive the server.
func (Agent) Launch(r lanes.Request) (lanes.Command, error) {
	port, err := reservePort()
	if err != nil {
		return lanes.Command{}, fmt.Errorf("finding a port for opencode: %w", err)
	}
	argv := []string{"opencode"}
	env := map[string]string{portKey: port, usernameKey: username, passwordKey: rand.Text()}
	if r.Mode == lanes.ModeAuto || r.Mode == lanes.ModeSkip {
		argv, env[autoKey] = append(argv, "--auto"), "1"
	}
	return lanes.Command{Argv: append(argv, "--port", port, "--hostname", "127.0.0.1"), Env: env}, nil
}

// reservePort returns a port that no other create will be given during the
// seconds that opencode takes to bind it. Closing a connection from the port's
// own side leaves it in TIME_WAIT: the kernel then hands it to nobody, yet lets
// a server that names it bind it.
func reservePort() (string, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	defer listener.Close()
	client, err := net.Dial("tcp4", listener.Addr().String())
	if err != nil {
		return "", err
	}
	defer client.Close()
	server, err := listener.AcceptTCP()
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, server.Close()
}

// Pastes implements lanes.Agent. The space keeps a final "@word" from opening a
// completion that would swallow the Enter. One in front keeps "/word" from being
// a command, whose arguments could run a shell.
func (Agent) Pastes(prompt string) ([]string, error) {
	if strings.HasPrefix(prompt, "/") {
		prompt = " " + prompt
	}
	return []string{prompt + " "}, lanes.RefuseQuitWords(prompt)
}
