package rig

import (
	"bufio"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// A Gateway is one that runs in a world.
type Gateway struct {
	// Printed is the URL that it printed, and URL the same without the token.
	Printed, URL, Token string
	PID                 int
	// Log is the path of its stderr.
	Log string
}

// StartGateway runs a gateway until the world ends.
func (w *World) StartGateway(flags ...string) Gateway {
	w.tb.Helper()
	cmd := w.Command(Binary(w.tb), append([]string{"gateway", "--listen", FreeAddr(w.tb)}, flags...)...)
	log, err := os.OpenFile(filepath.Join(w.root, "gateway.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(w.tb, err)
	defer log.Close()
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	check(w.tb, err)
	check(w.tb, cmd.Start())
	printed, err := bufio.NewReader(stdout).ReadString('\n')
	go func() { _ = cmd.Wait() }()
	check(w.tb, err)
	g := Gateway{Printed: strings.TrimSpace(printed), PID: cmd.Process.Pid, Log: log.Name()}
	g.URL, g.Token, _ = strings.Cut(g.Printed, "/#token=")
	return g
}

// Client returns a client that bears the token, and holds replies to the
// gateway's own OpenAPI document.
func (g Gateway) Client(w *World) Client {
	w.tb.Helper()
	c := Client{tb: w.tb, base: g.URL, headers: []string{"Authorization", "Bearer " + g.Token}}
	api, err := LoadAPI(c.Request(http.MethodGet, "/api/openapi.json", "").Body)
	check(w.tb, err)
	c.api = api
	return c
}
