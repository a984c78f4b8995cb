package rc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/google/uuid"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/tmux"
	"shed-ext-rc/internal/userfile"
	"shed-ext-rc/internal/wire"
)

const (
	// startPatience and kickoffDeadline count from the start of Create. Callers
	// hang up after 30 seconds.
	startPatience   = 20 * time.Second
	kickoffDeadline = 27 * time.Second
	preseedPatience = 12 * time.Second

	noHubKey = keyPrefix + "NO_HUB"
)

// Create starts a session. If only the kickoff fails, it returns both the
// session and the error.
func (m *Machine) Create(ctx context.Context, o Options) (*wire.Session, error) {
	began := time.Now()
	kind, err := o.settle(m.Home)
	if err != nil {
		return nil, err
	}
	client, err := m.Tmux()
	if err != nil {
		return nil, err
	}
	env, err := m.agentEnv(ctx, kind, o.InteractiveShell)
	if err != nil {
		return nil, err
	}
	metadata := o.metadata(began)
	request := lanes.Request{Kind: kind.Name, ID: metadata[IDKey], Name: o.Name, Mode: o.Mode, Home: m.Home, StateDir: m.StateDir, Getenv: func(key string) string { return env[key] }}
	if request.Workdir, err = filepath.EvalSymlinks(o.Workdir); err != nil {
		return nil, err
	}
	if request.Self, err = os.Executable(); err != nil {
		return nil, err
	}
	command, err := kind.Agent.Launch(request)
	if refusal, ok := errors.AsType[lanes.RefusalError](err); ok {
		return nil, Errorf(ErrInvalid, "%v", refusal)
	}
	if err != nil {
		return nil, err
	}
	maps.Copy(env, metadata)
	maps.Copy(env, command.Env)

	m.preseed(ctx, kind, request)
	hubIsUp := m.startHub(ctx)
	err = client.Create(ctx, o.spec(kind, command.Argv, env))
	if errors.Is(err, tmux.ErrDuplicate) {
		return nil, Errorf(ErrTaken, "the slug %q is in use; choose another, or kill that session", o.Slug)
	}
	if err != nil {
		return nil, err
	}
	// The plan is written only now, so that a clash of slugs spares the other's.
	if o.Plan != nil {
		if o.Prompt, err = writePlan(kind, request, &o); err != nil {
			return nil, errors.Join(err, m.Kill(ctx, o.Slug))
		}
	}
	// A hub that was just then exiting for want of sessions is started again.
	if hubIsUp && m.refreshHub(ctx) != nil && m.startHub(ctx) {
		_ = m.refreshHub(ctx)
	}

	info := describeMetadata(tmux.Prefix+o.Slug, metadata)
	info.State = wire.Starting
	if o.Wait || o.hasKickoff() {
		return m.kickOff(ctx, info, command.Consented, o.Prompt, began)
	}
	if command.AsksForTrust {
		m.passTrust(ctx, &info, began.Add(startPatience))
	}
	return &info, nil
}

func (o *Options) metadata(now time.Time) map[string]string {
	metadata := map[string]string{
		keyVersion: metadataVersion, IDKey: uuid.NewString(), keyKind: o.Kind, keyName: o.Name, keyWorkdir: o.Workdir,
		keyCreatedBy: o.CreatedBy, keyCreatedAt: wire.Stamp(now), SlugKey: o.Slug,
	}
	if o.Target != "" {
		metadata[keyTarget] = o.Target
	}
	return metadata
}

func (o *Options) spec(kind *Kind, argv []string, env map[string]string) tmux.Spec {
	if o.InteractiveShell && kind.isAgent() {
		// With a lone command bash would exec it, and never hand the terminal back
		// to whatever keeps a failed agent's screen.
		argv = []string{"bash", "-ic", shellescape.QuoteCommand(argv) + " && :"}
	}
	// Whoever started the tmux server may have left these in it.
	unset := slices.DeleteFunc(slices.Concat(agentMarkers(), metadataKeys), func(key string) bool { return env[key] != "" })
	return tmux.Spec{Name: tmux.Prefix + o.Slug, Dir: o.Workdir, Env: env, Unset: unset, Argv: argv, KeepFailure: kind.isAgent()}
}

func (m *Machine) preseed(ctx context.Context, kind *Kind, request lanes.Request) {
	if agent, ok := kind.Agent.(lanes.Preseeder); ok {
		ctx, cancel := context.WithTimeout(ctx, preseedPatience)
		defer cancel()
		if err := agent.Preseed(ctx, request); err != nil {
			m.Warn("could not prepare %s's settings, and went on without: %v", kind.Agent.Program().Name, err)
		}
	}
}

// startHub reports whether a hub is up. A session is of use without one.
func (m *Machine) startHub(ctx context.Context) bool {
	if os.Getenv(noHubKey) != "" {
		return false
	}
	err := m.EnsureHub(ctx)
	if err != nil {
		m.Warn("going on without a hub: %v", err)
	}
	return err == nil
}

func (m *Machine) refreshHub(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return m.Hub.Refresh(ctx)
}

// writePlan stores the plan outside the working directory, which may be a clean
// checkout, and returns the prompt that points to it.
func writePlan(kind *Kind, request lanes.Request, o *Options) (prompt string, err error) {
	dir := filepath.Join(request.Home, ".shed-plans")
	if agent, ok := kind.Agent.(lanes.PlanKeeper); ok {
		dir = agent.PlanDir(request)
	}
	path := filepath.Join(dir, "plan-"+o.Slug+".md")
	if err := userfile.Write(path, o.Plan, 0o600); err != nil {
		return "", fmt.Errorf("saving the plan: %w", err)
	}
	prompt = "Read the plan in " + path + " and carry it out to the end. Do not stop to ask for confirmation."
	if o.Prompt != "" {
		prompt = o.Prompt + "\n\n" + prompt
	}
	return prompt, nil
}
