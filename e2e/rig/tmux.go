package rig

import (
	"errors"
	"fmt"
	"strings"
)

// Tmux runs a command on the world's server and returns its output without the
// last newline.
func (w *World) Tmux(args ...string) string {
	w.tb.Helper()
	// Without -u and a locale, tmux prints "_" for all that is not ASCII.
	return strings.TrimSuffix(w.mustRun("", "tmux", append([]string{"-u"}, args...)...), "\n")
}

// Target names the pane of session rc-<slug>, for tmux's -t.
func Target(slug string) string { return "=rc-" + slug + ":" }

// StartSession runs a shell command in a new 80x24 session rc-<slug>, without
// the product's help.
func (w *World) StartSession(slug, dir, command string) {
	w.tb.Helper()
	w.Tmux("new-session", "-d", "-s", "rc-"+slug, "-x", "80", "-y", "24", "-c", dir, command)
}

// Screen returns the visible text of a session.
func (w *World) Screen(slug string) string {
	w.tb.Helper()
	return w.Tmux("capture-pane", "-p", "-t", Target(slug))
}

// AwaitScreen waits until a session shows the text.
func (w *World) AwaitScreen(slug, text string) {
	w.tb.Helper()
	Eventually(w.tb, fmt.Sprintf("session %s to show %q", slug, text), func() error {
		if !strings.Contains(w.Screen(slug), text) {
			return errors.New("it is not on the screen")
		}
		return nil
	})
}

// Press sends keys, by tmux's names, as a person at the terminal would.
func (w *World) Press(slug string, keys ...string) {
	w.tb.Helper()
	w.Tmux(append([]string{"send-keys", "-t", Target(slug)}, keys...)...)
}

// Paste pastes text into a session without submitting it.
func (w *World) Paste(slug, text string) {
	w.tb.Helper()
	buffer := "rig-" + slug
	w.mustRun(text, "tmux", "load-buffer", "-b", buffer, "-", ";", "paste-buffer", "-p", "-d", "-b", buffer, "-t", Target(slug))
}
