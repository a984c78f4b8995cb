package lanes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

// With a posture and an API key, remote control starts as a plain terminal UI.
var claudeRC = kind{"claude-rc", "acceptEdits", rig.Claude, "1"}

func TestClaudeActivity(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.WithAgents(rig.Claude))
	config := w.Dir("elsewhere")
	if err := os.Rename(filepath.Join(w.Home, ".claude.json"), filepath.Join(config, ".claude.json")); err != nil {
		t.Fatal(err)
	}
	w.Setenv("CLAUDE_CONFIG_DIR", config)
	s := (&session{World: w, t: t, kind: claudeRC, dir: w.GitDir("project")}).another("a")
	lastMessage := func(want string) {
		t.Helper()
		s.AwaitSession(s.slug, "to end with "+want, func(info wire.Session) bool {
			return info.Activity == wire.NeedsInput && strings.Contains(info.LastMessage, want)
		})
	}

	s.say("hello")
	lastMessage("hello")
	equal(t, "rows", len(s.Feed(s.slug)), 0)
	if source := rig.Fetch[wire.Diagnosis](w, s.route("diagnosis")).Source; !strings.HasPrefix(source, config) {
		t.Fatalf("it follows %q", source)
	}

	s.hold("HOLD")
	s.AwaitScreen(s.slug, "holding")
	s.Press(s.slug, "Escape")
	s.settled()

	s.send("FAIL")
	lastMessage("scripted failure")

	s.send("ASK:touch file")
	s.AwaitActivity(s.slug, wire.NeedsApproval)
	s.sayYes()
	lastMessage("done")

	s.send("/clear")
	s.await("the conversation to go", func() bool { return !strings.Contains(s.Screen(s.slug), "touch file") })
	s.say("cleared")
	lastMessage("cleared")
}

func TestClaudeWithoutASubscription(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.WithAgents(rig.Claude))
	w.Must("create", "--slug", "rc")
	w.AwaitSession("rc", "to need a login", func(info wire.Session) bool { return info.State == wire.NeedsAuth })
	exits(t, w.Run("create", "--slug", "broker", "--kind", "claude-broker"), 2, "--workdir")
	w.Must("create", "--slug", "broker", "--kind", "claude-broker", "--workdir", w.Dir("project"))
	w.AwaitSession("broker", "to be dead", func(info wire.Session) bool { return info.State == wire.Dead })
	exits(t, w.Run("probe", "broker"), 0, "claude.ai")
}

func TestClaudeStartUpDialogs(t *testing.T) {
	t.Parallel()
	w := rig.New(t, rig.WithAgents(rig.Claude))
	w.Setenv("IS_SANDBOX", "1") // Otherwise root may not skip permissions.
	s := (&session{World: w, t: t, kind: kind{name: "claude-rc", mode: "skip"}, dir: w.GitDir("project")}).another("bypass")
	s.Must("send", s.slug, "ASK:touch unasked", "--wait")
	equal(t, "the command ran", s.made("unasked"), true)
	equal(t, "the warning is off for good", strings.Contains(read(w.Home+"/.claude/settings.json"), "skipDangerous"), false)

	// The dialog opens on "No, exit".
	byHand := s.claudeByHand("trust", w.GitDir("other"))
	byHand.becomes(wire.NeedsTrust)
	w.Must("accept-trust", "trust")
	byHand.becomes(wire.Ready)
}

// claudeByHand starts claude as a person would, with nothing prepared.
func (s *session) claudeByHand(slug, dir string) *session {
	s.t.Helper()
	s.StartSession(slug, dir, "bash -lc 'claude --name "+slug+"'")
	s.Tmux("set-environment", "-t", rig.Target(slug), "SHED_RC_KIND", "claude-rc", ";", "set-environment", "-t", rig.Target(slug), "SHED_RC_V", "2")
	return &session{s.World, s.t, claudeRC, slug, dir}
}

func (s *session) becomes(state wire.State) {
	s.t.Helper()
	s.await(string(state), func() bool { return rig.Decode[wire.Session](s.World, s.Must("probe", s.slug)).State == state })
}

func TestAnUnknownSlashCommandIsNotDelivered(t *testing.T) {
	t.Parallel()
	s := start(t, claudeLive)
	exits(t, s.Run("send", s.slug, "/healthz returns 500"), 1, "put a word before it")
	exits(t, s.RunStdin("/users too", "prompt", s.slug), 1, "took /users for a command")
	s.send("/clear")
	s.settled()
	s.say("/healthz")
}

func TestClaudeLiveLeavesSettingsAlone(t *testing.T) {
	t.Parallel()
	s := start(t, claudeLive)
	s.ask("file")
	s.Must("approve", s.slug, "--always")
	s.awaitFile("file")
	s.settled()
	for _, path := range []string{s.Home + "/.claude/settings.json", s.dir + "/.claude/settings.local.json"} {
		if settings := read(path); strings.Contains(settings, "hooks") || strings.Contains(settings, "permissions") {
			t.Errorf("%s holds %s", path, settings)
		}
	}
}

func TestClaudeWithASubAgentInTheBackground(t *testing.T) {
	t.Parallel()
	s := start(t, claudeLive)
	s.Must("send", s.slug, "SPAWN:LATE:ASK:touch child", "--wait")
	s.await("the sub-agent to start", func() bool { return s.Model.Held() == 1 })
	s.say("meanwhile")

	// Its dialog queues behind ours, so claude never stops waiting.
	ours := s.ask("ours; sleep 600")
	s.Model.Release()
	s.AwaitScreen(s.slug, "1 of 2")
	s.await("our command to run", func() bool {
		screen := rig.Fetch[wire.Screen](s.World, s.route("screen"))
		if strings.Contains(screen.Text, "1 of 2") {
			s.Post(s.route("keys"), wire.KeysRequest{Keys: []string{"1"}, Tag: screen.Tag})
		}
		return s.made("ours")
	})
	s.AwaitScreen(s.slug, "sh -c 'touch child'")
	exits(t, s.Run("deny", s.slug, ours.ID), 2, "answered")
}
