package rc

import (
	"context"
	"sync"
	"time"

	"shed-ext-rc/internal/wire"
)

// hubPatience is how long a command waits for a hub that it can do without.
const hubPatience = 200 * time.Millisecond

// List returns every session, with activity if a hub is running. It never
// starts one.
func (m *Machine) List(ctx context.Context) (*wire.Listing, error) {
	client, err := m.Tmux()
	if err != nil {
		return nil, err
	}
	listing := &wire.Listing{Sessions: []wire.Session{}}
	watched := map[string]*wire.Session{}
	var side sync.WaitGroup
	side.Go(func() { listing.Capabilities = m.Capabilities() })
	side.Go(func() {
		ctx, cancel := context.WithTimeout(ctx, hubPatience)
		defer cancel()
		sessions, _ := m.Hub.Sessions(ctx)
		for i := range sessions {
			watched[sessions[i].Slug] = &sessions[i]
		}
	})
	panes, err := client.All(ctx)
	side.Wait()
	if err != nil {
		return nil, err
	}
	for _, pane := range panes {
		info := Describe(pane).Info
		if live := watched[info.Slug]; live != nil && live.Same(&info) && !info.State.Blocking() {
			info.Live = live.Live
		}
		listing.Sessions = append(listing.Sessions, info)
	}
	return listing, nil
}

// Slugs lists the sessions without reading them.
func (m *Machine) Slugs(ctx context.Context) ([]string, error) {
	client, err := m.Tmux()
	if err != nil {
		return nil, err
	}
	return client.Slugs(ctx)
}
