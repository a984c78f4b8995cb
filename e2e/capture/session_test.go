//go:build fixtures

package capture

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const slug = "capture"

// longText is long enough for every agent to fold it into a chip when pasted.
var longText = strings.TrimSpace(strings.Repeat("This is one line of a long paste.\n", 40))

// A session is an agent in a pane, and a person who works it.
type session struct {
	t     *testing.T
	world *rig.World
	agent string
	dir   string

	submitted []string
	// record returns all that the agent has recorded so far.
	record func() string
	// recordRead is how much of the record awaitRecord has passed.
	recordRead int
}

func newSession(t *testing.T, name string, agent rig.Agent) *session {
	t.Helper()
	t.Parallel()
	w := rig.New(t, rig.WithAgents(agent))
	return &session{t: t, world: w, agent: name, dir: w.GitDir("project")}
}

func (s *session) start(args ...string) {
	s.t.Helper()
	s.world.StartSession(slug, s.dir, "exec "+shellescape.QuoteCommand(append([]string{s.agent}, args...)))
}

func (s *session) press(keys ...string) {
	s.t.Helper()
	s.world.Press(slug, keys...)
}

// answer presses a key until the anchor is gone, because a dialog ignores keys
// for a moment after it appears and gives no sign of when that is over.
func (s *session) answer(key, anchor string) {
	s.t.Helper()
	const redrawTime = 2 * time.Second
	var pressed time.Time
	rig.Eventually(s.t, "the dialog to take "+key, func() error {
		if !strings.Contains(s.world.Screen(slug), anchor) {
			return nil
		}
		if time.Since(pressed) > redrawTime {
			s.press(key)
			pressed = time.Now()
		}
		return fmt.Errorf("it still shows %q", anchor)
	})
}

// submit sends a prompt and waits for it to reach the model.
func (s *session) submit(prompt string) {
	s.t.Helper()
	s.enter(prompt)
	s.awaitPrompt(prompt)
}

func (s *session) enter(text string) {
	s.t.Helper()
	s.world.Paste(slug, text)
	s.press("Enter")
}

// awaitPrompt waits until the model has had this prompt, after the earlier ones
// and with no other.
func (s *session) awaitPrompt(prompt string) {
	s.t.Helper()
	s.submitted = append(s.submitted, prompt)
	rig.Eventually(s.t, "the prompt to reach the model", func() error {
		if got := s.world.Model.Prompts(); !slices.EqualFunc(got, s.submitted, arrivedAs) {
			return fmt.Errorf("got %q, want %q", got, s.submitted)
		}
		return nil
	})
}

// arrivedAs allows for the tags that claude wraps a long paste in.
func arrivedAs(got, sent string) bool {
	return got == sent || sent == longText && strings.Contains(got, sent)
}

// awaitRecord waits for the next occurrence of marker in the agent's record.
func (s *session) awaitRecord(marker string) {
	s.t.Helper()
	rig.Eventually(s.t, "a record with "+marker, func() error {
		unread := s.record()[s.recordRead:]
		i := strings.Index(unread, marker)
		if i < 0 {
			return fmt.Errorf("the record ends %q", unread[max(0, len(unread)-1000):])
		}
		s.recordRead += i + len(marker)
		return nil
	})
}

// await waits for a frame whose title and text show every anchor, and returns
// it with its styles. An anchor that starts with "!" must be absent instead.
func (s *session) await(anchors ...string) (frame string) {
	s.t.Helper()
	target := rig.Target(slug)
	rig.Eventually(s.t, "the screen", func() error {
		frame = s.world.Tmux("display-message", "-p", "-t", target, "#{pane_title}", ";", "capture-pane", "-p", "-e", "-t", target)
		plain := ansi.Strip(frame)
		for _, anchor := range anchors {
			if text, absent := strings.CutPrefix(anchor, "!"); strings.Contains(plain, text) == absent {
				return fmt.Errorf("it does not match %q", anchor)
			}
		}
		return nil
	})
	return frame + "\n"
}

// capture saves the first frame that await accepts.
func (s *session) capture(name string, anchors ...string) {
	s.t.Helper()
	s.save("screens", name+".txt", s.anonymize(s.await(anchors...)))
}

// captureDrafts leaves the composer empty, given that Ctrl-C clears it.
func (s *session) captureDrafts(chip string) {
	s.t.Helper()
	for _, draft := range []struct{ name, text, anchor string }{
		{"draft", "half a thought", "half a thought"},
		{"draft-multiline", "first line\nsecond line", "second line"},
		{"draft-long", longText, chip},
	} {
		s.world.Paste(slug, draft.text)
		s.capture(draft.name, draft.anchor, "!again to")
		s.press("C-c")
		s.await("!" + draft.anchor)
	}
}
