package hub

import (
	"log"
	"os"
	"strconv"
	"time"

	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/web"
)

// Settings are the hub's timings.
type Settings struct {
	Polling tmux.Polling
	// Quiet is how long a pane must hold still to stop counting as working.
	Quiet time.Duration
	// IdleExit is how long the hub outlives its last session.
	IdleExit time.Duration
	Pace     web.Pace
}

func settingsFromEnv() Settings {
	return Settings{
		Polling: tmux.Polling{
			Forced:    os.Getenv("SHED_RC_HUB_WATCH") == watchPoll,
			Watched:   millis("SHED_RC_HUB_ACTIVE_MS", 500*time.Millisecond),
			Unwatched: millis("SHED_RC_HUB_IDLE_MS", 2*time.Second),
		},
		Quiet:    millis("SHED_RC_HUB_QUIET_MS", 4*time.Second),
		IdleExit: millis("SHED_RC_HUB_IDLE_EXIT_MS", 15*time.Minute),
		Pace: web.Pace{
			Heartbeat:    millis("SHED_RC_HUB_HEARTBEAT_MS", web.DefaultPace.Heartbeat),
			WriteTimeout: millis("SHED_RC_HUB_WRITE_TIMEOUT_MS", web.DefaultPace.WriteTimeout),
		},
	}
}

func millis(key string, fallback time.Duration) time.Duration {
	value := os.Getenv(key)
	if value == "" {
		return fallback
	}
	n, err := strconv.ParseInt(value, 10, 40) // any more would overflow a Duration
	if err != nil || n <= 0 {
		log.Printf("ignoring %s=%q: it must be a positive number of milliseconds", key, value)
		return fallback
	}
	return time.Duration(n) * time.Millisecond
}
