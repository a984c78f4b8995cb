package channel

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"shed-ext-rc/internal/proc"
)

// KeeperCommand is the hidden command that calls Keep with its argument.
const KeeperCommand = "keeper"

const (
	// Few are kept, since sshd allows ten sessions on a connection.
	wantedSpares, maxSpares = 3, 4
	// maxAge ends an idle keeper, and a spare whose login environment has grown old.
	maxAge = 5 * time.Minute
	// refillDelay keeps the cost of opening a channel away from a short call.
	refillDelay = 200 * time.Millisecond
)

func startKeeper(t Target) {
	described, _ := json.Marshal(t)
	if cmd, err := proc.Detached(os.Environ(), KeeperCommand, string(described)); err == nil && cmd.Start() == nil {
		go func() { _ = cmd.Wait() }()
	}
}

// keeper holds one target's spare channels.
type keeper struct {
	target Target
	dir    string
	// quit stops new loans. Those that are out go on.
	quit func()

	mu      sync.Mutex
	spares  []*session
	opening int
}

// Keep lends out channels until none has been wanted for a while, or one cannot
// be opened. The next caller then starts a keeper with its own environment.
func Keep(described string) error {
	k := &keeper{dir: socketDir()}
	if err := json.Unmarshal([]byte(described), &k.target); err != nil || k.dir == "" {
		return errors.Join(errors.New("nothing to keep"), err)
	}
	name := k.target.name()
	lock := flock.New(filepath.Join(k.dir, name+".lock"))
	if ours, err := lock.TryLock(); !ours {
		return err
	}
	_ = os.Remove(filepath.Join(k.dir, name+".sock"))
	listener, err := atShortPath(k.dir, name+".sock", func(path string) (*net.UnixListener, error) {
		return net.ListenUnix("unix", &net.UnixAddr{Name: path})
	})
	if err != nil {
		return err
	}
	listener.SetUnlinkOnClose(false)
	k.quit = func() { _ = listener.Close() }
	k.refill()
	var loans sync.WaitGroup
	for {
		_ = listener.SetDeadline(time.Now().Add(maxAge))
		conn, err := listener.AcceptUnix()
		if err != nil {
			break
		}
		loans.Go(func() { k.lend(conn) })
	}
	k.quit()
	_ = os.Remove(filepath.Join(k.dir, name+".sock"))
	_ = lock.Unlock()
	loans.Wait()
	return nil // the spares end as their pipes close
}

func (k *keeper) lend(conn *net.UnixConn) {
	defer conn.Close()
	defer k.refill()
	s := k.take()
	if s == nil {
		_, _ = conn.Write([]byte{0})
		_, _ = conn.Read(make([]byte, 1))
		return
	}
	defer time.AfterFunc(refillDelay, k.refill).Stop()
	s.send(conn)
	s.close() // the borrower must be able to end a command's input
	var returned bool
	if s.pipes, returned = receivePipes(conn); returned {
		k.put(s)
	} else {
		s.end()
	}
}

func (k *keeper) take() (s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.spares = slices.DeleteFunc(k.spares, func(s *session) bool {
		stale := time.Since(s.began) > maxAge || !s.silent()
		if stale {
			s.end()
		}
		return stale
	})
	if len(k.spares) > 0 {
		s, k.spares = k.spares[0], k.spares[1:]
	}
	return s
}

func (k *keeper) put(s *session) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.spares) == maxSpares {
		s.end()
	} else {
		k.spares = append(k.spares, s)
	}
}

func (k *keeper) refill() {
	k.mu.Lock()
	defer k.mu.Unlock()
	for ; len(k.spares)+k.opening < wantedSpares; k.opening++ {
		go func() {
			if s, err := dial(context.Background(), k.target, k.dir); err == nil {
				k.put(s)
			} else {
				k.quit()
			}
			k.mu.Lock()
			defer k.mu.Unlock()
			k.opening--
		}()
	}
}
