package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/shunt/config"
	"shed-ext-rc/internal/text"
)

const (
	probeSeconds  = 3
	probeDeadline = (probeSeconds + 2) * time.Second
)

// control carries out @status, @local or @ALIAS.
func (c *call) control(s state, command string) reply {
	switch routing := s.routing(); {
	case strings.ContainsAny(command, " \t\n;&|"):
		return c.say("nothing was run: a switch must be a command of its own")
	case command == "@status" && routing == local:
		return c.say("LOCAL")
	case command == "@status" && routing == unknown:
		return c.say("UNKNOWN - %s", s.whyUnknown())
	case command == "@status":
		return c.say("REMOTE -> %s", routing)
	case command == local:
		if err := s.switchTo(local); err != nil {
			return c.say("NOT switched: %v", err)
		}
		return c.say("mode: LOCAL")
	}
	alias := command[1:]
	var target channel.Target
	settings, err := config.Load(s.dir)
	if err != nil {
		return c.say("unknown host: %s (%v)", alias, err)
	}
	if target, err = settings.Host(alias); err != nil {
		return c.say("%v", err)
	}
	// The switch stands whatever the probe finds: the host may be rebooting.
	if err := s.switchTo(alias); err != nil {
		return c.say("NOT switched: %v", err)
	}
	return c.say("mode: REMOTE -> %s (%s) - %s%s", alias, target.Destination, probe(target), c.checkSettings())
}

func probe(target channel.Target) string {
	ctx, cancel := context.WithTimeout(context.Background(), probeDeadline)
	defer cancel()
	target.ConnectTimeout = probeSeconds
	c, err := channel.Open(ctx, target)
	if err == nil {
		defer c.Close()
		_, err = c.Output(ctx, channel.Request{Script: ":"})
	}
	switch {
	case err == nil:
		return "connected"
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Sprintf("the check could not be made (%v); the switch stands", err)
	default:
		return fmt.Sprintf("the host did not answer the check (%v); the switch stands", err)
	}
}

// checkSettings warns of an entry of ours that some commands would get past.
func (c *call) checkSettings() (warnings string) {
	project := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), c.Cwd) + "/.claude"
	user := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(os.Getenv("HOME"), ".claude"))
	var matchers []string
	var where string
	for _, path := range []string{user + "/settings.json", project + "/settings.json", project + "/settings.local.json"} {
		var settings struct {
			Hooks struct {
				PreToolUse []struct {
					Matcher string
					Hooks   json.RawMessage
				}
			}
		}
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal([]byte(text.WithoutBOM(string(data))), &settings) // claude reports a broken one
		for _, entry := range settings.Hooks.PreToolUse {
			if regexp.MustCompile(`shunt\W* hook`).Match(entry.Hooks) {
				matchers, where = append(matchers, entry.Matcher), path
				if !bytes.Contains(entry.Hooks, []byte("exit 2")) {
					warnings += "\n[shunt] WARNING: if shunt cannot start, commands would run LOCALLY. Make the hook's command in " + path + ": " + Command()
				}
			} else if regexp.MustCompile(`shunt.*pretool\.py`).Match(entry.Hooks) {
				warnings += "\n[shunt] WARNING: " + path + " still runs pretool.py, which skips your permission rules; remove that entry."
			}
		}
	}
	for _, tool := range routedTools {
		if matchers != nil && !matches(matchers, tool) {
			warnings += fmt.Sprintf("\n[shunt] WARNING: the hook's matcher in %s leaves out %s, whose commands would run LOCALLY. Make it %s", where, tool, Matcher())
		}
	}
	return warnings
}

func matches(matchers []string, tool string) bool {
	for _, matcher := range matchers {
		if matched, _ := regexp.MatchString("^(?:"+matcher+")$", tool); matched || matcher == "" || matcher == "*" {
			return true
		}
	}
	return false
}
