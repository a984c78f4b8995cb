package hubclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/version"
	"shed-ext-rc/internal/wire"
)

const (
	// DaemonFlag is the hidden flag of serve that marks a hub started by Ensure.
	DaemonFlag = "daemon"

	healthTimeout = 2 * time.Second
	startTimeout  = 3 * time.Second
	healthRetry   = 3 * time.Millisecond
)

// Health asks who holds the hub's address. The error is ErrDown if nobody does.
func (c *Client) Health(ctx context.Context) (wire.Health, error) {
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	var health wire.Health
	err := c.call(ctx, http.MethodGet, "/v1/health", nil, &health)
	if hungUp(err) { // as a hub does that is just exiting
		err = c.call(ctx, http.MethodGet, "/v1/health", nil, &health)
	}
	if err == nil && health.App != wire.HubApp {
		err = errors.New("it does not name itself " + wire.HubApp)
	}
	if err != nil && !errors.Is(err, ErrDown) {
		err = fmt.Errorf("%s is held by something that is not a working hub of yours (%w); stop it, or set %s=127.0.0.1:<another port>",
			c.Addr, err, AddrKey)
	}
	return health, err
}

func hungUp(err error) bool {
	return errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE) || errors.Is(err, io.EOF)
}

// MakeWay reports whether a hub as new as this program is running. It stops an
// older one, whose routes may fall short of what this program asks for.
func (c *Client) MakeWay(ctx context.Context) (running bool, err error) {
	health, err := c.Health(ctx)
	switch {
	case errors.Is(err, ErrDown):
		return false, nil
	case err != nil:
		return false, err
	case health.BuiltAt != 0 && health.BuiltAt < version.BuiltAt:
		return false, c.stop(ctx, health.PID)
	default:
		return true, nil
	}
}

// Stop ends the hub, if one is running.
func (c *Client) Stop(ctx context.Context) error {
	health, err := c.Health(ctx)
	if errors.Is(err, ErrDown) {
		return nil
	}
	if err != nil {
		return err
	}
	return c.stop(ctx, health.PID)
}

func (c *Client) stop(ctx context.Context, pid int) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	// The pid spares a successor that another caller has started meanwhile.
	err := c.call(ctx, http.MethodPost, fmt.Sprintf("/v1/shutdown?pid=%d", pid), nil, nil)
	if !c.await(ctx, func(health wire.Health, err error) bool {
		return errors.Is(err, ErrDown) || err == nil && health.PID != pid
	}) {
		return errors.Join(fmt.Errorf("the hub did not stop; end process %d by hand", pid), err)
	}
	return nil
}

// Ensure starts a hub in the background unless one is running, and returns once
// it answers. The hub gets environ, and its output goes to logPath.
func (c *Client) Ensure(ctx context.Context, environ []string, logPath string) error {
	if running, err := c.MakeWay(ctx); running || err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for failed := false; !failed; {
		ended, err := spawn(environ, logPath)
		if err != nil {
			return fmt.Errorf("starting the hub: %w", err)
		}
		var up bool
		inTime := c.await(ctx, func(_ wire.Health, err error) bool {
			up = err == nil
			return up || len(ended) > 0
		})
		if up {
			return nil
		}
		// One that ends without a fault has idled, or given way to a hub that has since left.
		failed = !inTime || <-ended != nil
	}
	return fmt.Errorf("the hub did not come up; see %s", logPath)
}

func spawn(environ []string, logPath string) (<-chan error, error) {
	cmd, err := proc.Detached(environ, "serve", "--"+DaemonFlag)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(logPath), 0o700); err != nil {
		return nil, err
	}
	logFile, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer logFile.Close()
	cmd.Stdout, cmd.Stderr = logFile, logFile
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	return ended, nil
}

func (c *Client) await(ctx context.Context, done func(wire.Health, error) bool) bool {
	for !done(c.Health(ctx)) {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(healthRetry):
		}
	}
	return true
}
