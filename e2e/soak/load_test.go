package soak

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"shed-ext-rc/internal/wire"
)

// flood writes as fast as tmux will read, and no screen of it is like the last.
const flood = "base64 </dev/urandom"

func TestLoad(t *testing.T) {
	if !*full {
		t.Parallel()
	}
	w := newWorld(t)
	w.Must("serve", "--detach")
	var healthy []*subscriber
	for range sized(6, 150) {
		healthy = append(healthy, w.subscribe())
	}
	for range sized(2, 50) {
		w.subscribeDeaf()
	}
	var slugs []string
	for i := range sized(10, 500) {
		slugs = append(slugs, fmt.Sprint("s", i))
		w.Must("create", "--kind", "shell", "--slug", slugs[i])
	}
	flooding, quiet := slugs[:sized(1, 20)], slugs[sized(1, 20):]
	ttys := map[string]string{}
	for _, slug := range slugs {
		w.AwaitScreen(slug, "~")
		ttys[slug] = w.variable(slug, "pane_tty")
	}
	for _, slug := range flooding {
		w.Must("send", slug, flood)
	}

	ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(*duration, sized(3*time.Second, 10*time.Minute)))
	var churning sync.WaitGroup
	defer churning.Wait()
	defer cancel()
	var churned []string
	churning.Go(func() { churned = w.churn(ctx, healthy[0]) })
	var latencies, floors []time.Duration
	var usages []usage
	for i, pid := 0, w.hubPID(); i == 0 || ctx.Err() == nil; i++ {
		slug := quiet[i%len(quiet)]
		latencies = append(latencies, w.latency(healthy[i%len(healthy)], slug, ttys[slug]))
		if i%10 == 0 {
			began := time.Now()
			w.variable(slug, "pid")
			floors, usages = append(floors, time.Since(began)), append(usages, w.usageOf(pid))
		}
	}
	churning.Wait()
	slices.Sort(latencies)
	slices.Sort(floors)
	t.Logf("%d sessions, and %d more that came and went", len(slugs), len(churned))
	t.Logf("latency of %d writes: median %v, 99%% %v, worst %v", len(latencies), percentile(latencies, 50), percentile(latencies, 99), percentile(latencies, 100))
	t.Logf("one bare tmux call: median %v, 99%% %v", percentile(floors, 50), percentile(floors, 99))
	if *full && percentile(latencies, 99) > 100*time.Millisecond {
		t.Error("a quiet session's latency is over 100 ms")
	}
	w.checkLevel(usages)

	// All at once is the largest burst of events that there can be.
	w.Tmux("kill-server")
	w.awaitLives(healthy, slices.Concat(slugs, churned))
	w.checkGoroutines(sized(8, 200))
}

// churn creates agents, has each take a turn, and kills it, until ctx ends.
func (w world) churn(ctx context.Context, witness *subscriber) (slugs []string) {
	for len(slugs) == 0 || ctx.Err() == nil {
		slug := fmt.Sprint("c", len(slugs))
		result := w.try("hello", "create", "--kind", "codex", "--slug", slug, "--prompt-stdin")
		if result.Code == 0 && witness.of(slug).appeared.IsZero() {
			w.Post("/v1/refresh", nil) // on a busy machine, create gives up on its own
		}
		if result.Code == 0 {
			result = w.try("", "kill", slug)
		}
		if result.Code != 0 {
			w.t.Errorf("%s: %s", slug, result.Stderr)
			break
		}
		slugs = append(slugs, slug)
	}
	return slugs
}

// latency is the time from a write in a still pane to a subscriber's hearing of it.
func (w world) latency(s *subscriber, slug, tty string) time.Duration {
	w.AwaitSession(slug, "to be still", func(s wire.Session) bool { return s.Activity != wire.Working })
	terminal, err := os.OpenFile(tty, os.O_WRONLY|syscall.O_NOCTTY, 0)
	w.check(err)
	defer terminal.Close()
	w.randomMoment(200 * time.Millisecond) // out of step with the hub's reads
	began := time.Now()
	_, err = terminal.WriteString("\r\n" + strings.ToLower(rand.Text()))
	w.check(err)
	w.await(slug+" to be heard working", func() bool { return s.of(slug).working.After(began) })
	return s.of(slug).working.Sub(began)
}

func (w world) randomMoment(within time.Duration) {
	time.Sleep(time.Duration(w.random.Int64N(int64(within))))
}
