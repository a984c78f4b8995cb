// Package claude is the lane of Anthropic's Claude Code.
package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shed-ext-rc/internal/lanes"
)

const (
	configDirKey = "CLAUDE_CONFIG_DIR"
	modeBypass   = "bypassPermissions"

	// A paste longer than this, or with more newlines, reaches the model wrapped
	// in a tag that says it may not be the user's own words.
	pasteBytes    = 700
	pasteNewlines = 2
	// maxPastes is where splitting becomes too slow, and one wrapped paste is better.
	maxPastes = 400
)

// base is what every way of running claude has in common.
type base struct{}

// RemoteControl is claude's terminal UI, which the Claude app can also drive.
type RemoteControl struct{ base }

// Broker is claude with no prompt of its own: it starts sessions for the Claude app.
type Broker struct{ base }

// Program implements lanes.Agent.
func (base) Program() lanes.Program {
	return lanes.Program{
		Name: "claude", Executable: "claude", Install: "npm install -g @anthropic-ai/claude-code", Tested: "2.1.358",
		Modes:    []string{"acceptEdits", "plan", "dontAsk", modeBypass},
		Settings: []string{configDirKey, "HOME"},
		Markers: []string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION",
			"CLAUDE_CODE_SSE_PORT", "CLAUDE_CODE_EXECPATH", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE",
		},
	}
}

// Launch implements lanes.Agent.
func (RemoteControl) Launch(r lanes.Request) (lanes.Command, error) {
	if flags := posture(r.Mode); flags != nil {
		return command(r, slices.Concat([]string{"--remote-control", "--name", r.Name}, flags, settings(r, object{}))), nil
	}
	return command(r, []string{"--name", r.Name, "/rc"}), nil
}

// Launch implements lanes.Agent.
func (Broker) Launch(r lanes.Request) (lanes.Command, error) {
	c := command(r, slices.Concat([]string{"remote-control", "--name", r.Name}, posture(r.Mode), []string{"--spawn", "same-dir"}))
	if c.AsksForTrust {
		return lanes.Command{}, lanes.RefusalError("claude-broker cannot work in your home folder, which claude does not trust for good; give a project's folder with --workdir")
	}
	return c, nil
}

func command(r lanes.Request, args []string) lanes.Command {
	c := lanes.Command{Argv: append([]string{"claude"}, args...), AsksForTrust: r.InHome() && !trustsHome(r)}
	if bypasses(r) {
		c.Consented = []lanes.DialogKind{lanes.Bypass}
	}
	return c
}

type object = map[string]any

// settings returns the flag for settings that last for this session alone.
func settings(r lanes.Request, own object) []string {
	if bypasses(r) {
		own["skipDangerousModePermissionPrompt"] = true // accepting it would write to the user's settings
	}
	if len(own) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(own) // text and numbers
	return []string{"--settings", string(encoded)}
}

func bypasses(r lanes.Request) bool { return slices.Contains(posture(r.Mode), modeBypass) }

func posture(mode string) []string {
	switch mode {
	case "", lanes.ModeDefault:
		return nil
	case lanes.ModeSkip:
		mode = modeBypass
	}
	return []string{"--permission-mode", mode}
}

// PlanDir implements lanes.PlanKeeper.
func (base) PlanDir(r lanes.Request) string {
	return filepath.Join(string(storeFor(r)), "plans")
}

// Pastes implements lanes.Agent.
func (Broker) Pastes(string) ([]string, error) {
	return nil, errors.New("claude-broker takes no typed input; open its URL instead")
}

// Pastes implements lanes.Agent. A prompt that starts with "/" stays a slash
// command, as nothing in front of it would stop that.
func (base) Pastes(prompt string) ([]string, error) {
	if err := lanes.RefuseQuitWords(prompt); err != nil {
		return nil, err
	}
	if strings.HasPrefix(prompt, "!") {
		prompt = " " + prompt // else it is run as a command
	}
	prompt += " " // else a final "\" or "@word" swallows the Enter
	var pieces []string
	start, newlines := 0, 0
	for i, r := range prompt {
		if i-start >= pasteBytes || r == '\n' && newlines == pasteNewlines {
			pieces, start, newlines = append(pieces, prompt[start:i]), i, 0
		}
		if len(pieces) == maxPastes {
			return []string{" ", prompt}, nil // a first piece of its own, so that the tag wraps all the rest
		}
		if r == '\n' {
			newlines++
		}
	}
	return append(pieces, prompt[start:]), nil
}

// Rejection implements lanes.Commander.
func (base) Rejection(pane *lanes.Pane, command string) error {
	box, _ := composer(pane.Screen)
	notice := box.Above.Last(func(row string) bool {
		return strings.HasPrefix(row+". ", "∷ Unknown command: "+command+". ") // a suggestion may follow
	})
	if notice < 0 || notice < box.Above.Last(func(row string) bool { return strings.HasPrefix(row, "❯") }) {
		return nil
	}
	return fmt.Errorf("claude took %s for a command, knows none such, and dropped the text; put a word before it", command)
}
