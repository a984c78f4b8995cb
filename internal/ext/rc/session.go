package rc

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/wire"
)

// A session's metadata lives in its tmux environment, where other tools read
// and write it too.
const (
	keyPrefix    = "SHED_RC_"
	keyVersion   = keyPrefix + "V"
	keyName      = keyPrefix + "DISPLAY_NAME"
	keyKind      = keyPrefix + "KIND"
	keyWorkdir   = keyPrefix + "WORKDIR"
	keyCreatedBy = keyPrefix + "CREATED_BY"
	keyCreatedAt = keyPrefix + "CREATED_AT"
	keyTarget    = keyPrefix + "TARGET"
	keyPin       = keyPrefix + "AGENT_SESSION"
	// SlugKey and IDKey tell a hook which session it runs in.
	IDKey   = keyPrefix + "ID"
	SlugKey = keyPrefix + "SLUG"

	metadataVersion = "2"
)

var metadataKeys = []string{keyVersion, IDKey, keyName, keyKind, keyWorkdir, keyCreatedBy, keyCreatedAt, keyTarget, keyPin}

var (
	managedVersion = lanes.Pattern(`^0*([2-9]|[1-9]\d+)$`)
	// shedPrompt is what is left when an agent that another tool started exits.
	shedPrompt = lanes.Pattern(`^\[shed:[^\]]+\] .*\$$`)
)

// Session is one look at a session.
type Session struct {
	// Info is what clients are told.
	Info    wire.Session
	Kind    *Kind
	Pane    *lanes.Pane
	Reading lanes.Reading
	// Source is the snapshot that all of this was read from.
	Source *tmux.Pane
}

// Describe says what a snapshot means. It is a pure function.
func Describe(source tmux.Pane) *Session {
	info := describeMetadata(source.Session, source.Env)
	kind, _ := kindNamed(info.Kind)
	pane := &lanes.Pane{
		Screen: lanes.ParseScreen(source.Screen), Title: source.Title, Cursor: source.Cursor, CursorShown: source.CursorShown,
		PID: source.PID, Foreground: source.Command, Dead: source.Closed || source.Exit != "",
		SentAt: source.SentAt, Workdir: info.Workdir, Env: source.Env, Pin: strings.TrimSpace(source.Env[keyPin]),
	}
	pane.CreatedAt, _ = time.Parse(time.RFC3339Nano, info.CreatedAt)
	if kind.HasURL {
		pane.History = cmp.Or(source.History, source.Screen)
	}
	if last := pane.Screen.Tail(1).Flow(); kind.isAgent() && strings.HasPrefix(last, "[shed:") && shedPrompt().MatchString(last) {
		pane.Dead = true
	}
	reading := lanes.Reading{State: wire.Dead}
	if !pane.Dead {
		reading = kind.Agent.Read(pane)
	}
	info.State, info.URL = reading.State, reading.URL
	return &Session{Info: info, Kind: kind, Pane: pane, Reading: reading, Source: &source}
}

func describeMetadata(session string, env map[string]string) wire.Session {
	get := func(key string) string { return strings.TrimSpace(env[key]) }
	info := wire.Session{Slug: strings.TrimPrefix(session, tmux.Prefix), TmuxSession: session, Kind: unmanagedKind, Lane: wire.LaneTUI}
	if version := get(keyVersion); version != metadataVersion && !managedVersion().MatchString(version) {
		return info
	}
	info.Managed, info.Kind = true, cmp.Or(get(keyKind), unmanagedKind)
	if kind, _ := kindNamed(info.Kind); kind.Structured {
		info.Lane = wire.LaneStructured
	}
	info.ID, info.DisplayName, info.Workdir = get(IDKey), get(keyName), get(keyWorkdir)
	info.CreatedBy, info.TargetLabel = get(keyCreatedBy), get(keyTarget)
	if _, err := time.Parse(time.RFC3339Nano, get(keyCreatedAt)); err == nil && strings.HasSuffix(get(keyCreatedAt), "Z") {
		info.CreatedAt = get(keyCreatedAt)
	}
	return info
}

// Look reads one session. It sends no keys.
func (m *Machine) Look(ctx context.Context, slug string) (*Session, error) {
	client, err := m.Tmux()
	if err != nil {
		return nil, err
	}
	pane, err := client.Find(ctx, tmux.Prefix+slug)
	if errors.Is(err, tmux.ErrNoSession) {
		return nil, notFound(slug)
	}
	if err != nil {
		return nil, err
	}
	return Describe(pane), nil
}

// await looks at a session until done says so or patience runs out, and returns
// the last look. A session that was replaced under its slug is not found.
func (m *Machine) await(ctx context.Context, info *wire.Session, patience time.Duration, done func(*Session) bool) (s *Session, ok bool, err error) {
	began := time.Now()
	for {
		if s, err = m.Look(ctx, info.Slug); err != nil {
			return nil, false, err
		}
		if !s.Info.Same(info) {
			return nil, false, notFound(info.Slug)
		}
		if ok = done(s); ok || time.Since(began) >= patience {
			return s, ok, nil
		}
		waited := time.Since(began)
		select {
		case <-ctx.Done():
			return nil, false, ctx.Err()
		case <-time.After(min(waited/4, 50*time.Millisecond+waited/100, time.Second)):
		}
	}
}

// Pin stores the id of the agent's conversation with the session.
func (m *Machine) Pin(ctx context.Context, s *Session, id string) error {
	client, err := m.Tmux()
	if err != nil {
		return err
	}
	return client.SetEnv(ctx, s.Source, keyPin, id)
}

// StateBy names the rule that gave the session its state.
func (s *Session) StateBy() string {
	switch r := s.Reading; {
	case s.Source.Exit != "":
		return "the agent's exit status, " + s.Source.Exit
	case s.Source.Closed:
		return "the end of the agent's pane"
	case s.Pane.Dead:
		return "a shell's prompt where the agent was"
	case r.Dialog != nil:
		return string(r.Dialog.Kind) + " on the screen"
	case r.State == wire.Ready && r.Composer != nil:
		return "the prompt on the screen"
	case r.State == wire.Starting:
		return "nothing known on the screen"
	default:
		return "a notice on the screen"
	}
}

// Screen returns the frame that s was read from.
func (s *Session) Screen() wire.Screen {
	return wire.Screen{
		Text: text.Clean(strings.Join(s.Pane.Screen.Rows, "\n")), Styled: lanes.OnlyStyles(s.Source.Screen),
		Tag: lanes.Tag(s.Info.Slug+" "+s.Info.ID, s.Source.Screen),
	}
}

// LastWords describes a dead session: its exit status and its last screen.
func (s *Session) LastWords() string {
	words := "the agent has exited"
	if s.Source.Exit != "" {
		words += " with status " + s.Source.Exit
	}
	if screen := strings.Trim(strings.Join(s.Pane.Screen.Rows, "\n"), "\n"); screen != "" {
		words += "; its last screen:\n" + screen
	}
	return words
}
