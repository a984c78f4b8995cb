package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/hubclient"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/wire"
)

const (
	// hookPatience bounds what a stuck hub can cost an agent, per event.
	hookPatience = 750 * time.Millisecond
	// hookRetry is how often a hook that holds an ask looks for a hub.
	hookRetry = 250 * time.Millisecond
)

// relayHook takes an agent's event to the hub. It never fails, and prints nothing
// but a person's answer, since agents read either as a verdict.
func relayHook(args []string, stdin io.Reader, stdout io.Writer) {
	defer func() { _, _ = io.Copy(io.Discard, stdin) }() // the agent's write must not fail
	slug := os.Getenv(rc.SlugKey)
	if len(args) != 2 || slug == "" {
		return
	}
	agent, known := rc.HookedAgent(args[0])
	if !known {
		return
	}
	payload, err := io.ReadAll(io.LimitReader(stdin, agent.MaxHook()+1))
	if err != nil || int64(len(payload)) > agent.MaxHook() {
		return
	}
	addr, _ := hubclient.ParseAddr(os.Getenv(hubclient.AddrKey))
	hub := hubclient.New(addr)
	hook := hubclient.Hook{
		Program: args[0], Event: args[1], ID: rand.Text(), At: time.Now(), Payload: payload,
		Slug: slug, Session: os.Getenv(rc.IDKey), Pane: os.Getenv("TMUX_PANE"),
	}
	holds := func() bool {
		holder, ok := agent.(lanes.HookHolder)
		return ok && holder.Holds(lanes.Hook{Event: hook.Event, Payload: payload, ID: hook.ID, At: hook.At})
	}
	if !holds() {
		ctx, cancel := context.WithTimeout(context.Background(), hookPatience)
		defer cancel()
		_, _ = hub.Ingest(ctx, hook)
		return
	}
	// The hook is where an open ask lives, so each new hub is offered it again.
	for ; holds(); time.Sleep(hookRetry) {
		reply, err := hub.Ingest(context.Background(), hook)
		if refusal, refused := errors.AsType[*wire.Error](err); err == nil || refused && refusal.Code != wire.NotAccepting && refusal.Code != wire.TmuxUnavailable {
			_, _ = stdout.Write(reply)
			return
		}
	}
}
