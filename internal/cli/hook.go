package cli

import (
	"context"
	"io"
	"os"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/hubclient"
)

// hookPatience bounds what a stuck hub can cost an agent, per event.
const hookPatience = 750 * time.Millisecond

// relayHook takes an agent's event to the hub. It never fails and never prints,
// since agents read either as a verdict.
func relayHook(args []string, stdin io.Reader) {
	defer func() { _, _ = io.Copy(io.Discard, stdin) }() // the agent's write must not fail
	slug := os.Getenv(rc.SlugKey)
	if len(args) != 2 || slug == "" {
		return
	}
	program, event := args[0], args[1]
	agent, known := rc.HookedAgent(program)
	if !known {
		return
	}
	payload, err := io.ReadAll(io.LimitReader(stdin, agent.MaxHook()+1))
	if err != nil || int64(len(payload)) > agent.MaxHook() {
		return
	}
	addr, _ := hubclient.ParseAddr(os.Getenv(hubclient.AddrKey))
	ctx, cancel := context.WithTimeout(context.Background(), hookPatience)
	defer cancel()
	_ = hubclient.New(addr).Ingest(ctx, program, slug, event, payload)
}
