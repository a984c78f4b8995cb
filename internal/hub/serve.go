package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
	"gopkg.in/natefinch/lumberjack.v2"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/userfile"
	"shed-ext-rc/internal/version"
)

const (
	logMegabytes = 1 // and one older file of the same size
	bindAttempts = 3
	// drainPatience lets a prompt that is being typed be submitted before exit.
	drainPatience = 10 * time.Second
)

// Serve runs the hub until ctx ends, it is told to stop, or it has long had no
// sessions. If a hub is already running it returns at once. The log goes to the
// hub's log file and to echo.
func Serve(ctx context.Context, machine *rc.Machine, echo io.Writer) error {
	client, err := machine.Tmux()
	if err != nil {
		return err
	}
	listener, err := bind(ctx, machine)
	if err != nil {
		return err
	}
	if listener == nil {
		_, _ = fmt.Fprintf(echo, "a hub is already running on %s\n", machine.Hub.Addr)
		return nil
	}
	defer claimPIDFile(machine)()
	debug.SetGCPercent(25) // the heap is small, and the hub is always there
	logFile := &lumberjack.Logger{Filename: machine.LogPath(), MaxSize: logMegabytes, MaxBackups: 1}
	defer logFile.Close()
	log.SetOutput(io.MultiWriter(echo, logFile))
	log.Printf("hub %s is listening on %s", version.Version, machine.Hub.Addr)

	ctx, stop := context.WithCancel(ctx)
	h := newHub(machine, client, settingsFromEnv(), stop)
	var watching sync.WaitGroup
	watching.Go(func() { h.watch(ctx) })
	defer watching.Wait()
	defer stop()

	server := &http.Server{
		Handler: h.routes(), ConnContext: vetPeer, BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	err = h.accept(ctx, server, listener)
	stop()
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainPatience)
	defer cancel()
	_ = server.Shutdown(draining)
	return err
}

// bind takes the port, which is the hub's lock. It returns no listener if a hub
// as good as this one has it.
func bind(ctx context.Context, machine *rc.Machine) (net.Listener, error) {
	for attempt := 1; ; attempt++ {
		listener, err := net.Listen("tcp4", machine.Hub.Addr)
		if !errors.Is(err, syscall.EADDRINUSE) || attempt == bindAttempts {
			return listener, err
		}
		if running, err := machine.Hub.MakeWay(ctx); running || err != nil {
			return nil, err
		}
	}
}

// maxConnections keeps half of the descriptors from clients, as a hub that has none
// can read neither tmux nor a transcript.
func maxConnections() int {
	limit := syscall.Rlimit{Cur: 256}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, 1<<20) / 2)
}

func (h *hub) accept(ctx context.Context, server *http.Server, listener net.Listener) error {
	listener = netutil.LimitListener(listener, maxConnections())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	for {
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
			log.Print("stopping")
			return nil
		case <-h.idle.C:
			h.idle.Reset(h.settings.IdleExit) // for another try, should tmux not answer
			if h.monitor.Sync(ctx) == nil && h.leaveIfEmpty(listener) {
				log.Printf("stopping after %v without sessions", h.settings.IdleExit)
				return nil
			}
		}
	}
}

// leaveIfEmpty gives up the port under the lock that admits a session. So a create
// either keeps this hub, or has its refresh refused and finds the port free.
func (h *hub) leaveIfEmpty(listener net.Listener) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.trackers) > 0 {
		h.idle.Stop()
		return false
	}
	_ = listener.Close()
	h.stop()
	return true
}

// claimPIDFile writes a file that is for people only: the port decides who the hub is.
func claimPIDFile(machine *rc.Machine) (release func()) {
	path, pid := filepath.Join(machine.StateDir, "hub.pid"), strconv.Itoa(os.Getpid())+"\n"
	_ = userfile.Write(path, []byte(pid), 0o600)
	return func() {
		if current, _ := os.ReadFile(path); string(current) == pid {
			_ = os.Remove(path)
		}
	}
}
