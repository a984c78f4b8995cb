// Package fakeagent stands in for codex, cursor-agent and claude, with faults
// that the real programs cannot be made to show on demand. It is the test binary
// itself, run under the agent's name in a real terminal.
//
// It answers a prompt with "heard: " and the prompt's first line, but for these:
//
//	crash      exit with status 1
//	leave      exit with status 0
//	hold       work until a key is pressed, and report the turn as interrupted
//	ask TEXT   show TEXT above the composer until a key is pressed
//	tools      call a few tools before the answer
package fakeagent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Version is what every fake gives for --version.
const Version = "1.2.3"

// QuirksFile holds the Quirks as JSON, below the home directory.
const QuirksFile = ".fake-agent/quirks.json"

// Quirks are the ways in which a fake misbehaves.
type Quirks struct {
	// BurstEnter turns an Enter into a newline if it comes on the heels of typed
	// keys, or in one read with a paste.
	BurstEnter bool
	// DeafFor is how long input is dropped after the composer is first drawn.
	DeafFor time.Duration
	// SlowEnter is how long the screen stays as it was after Enter.
	SlowEnter time.Duration
	// Glyph replaces the one that opens the composer after the first turn.
	Glyph string
	// NoEcho keeps input off the screen.
	NoEcho bool
	// Fail is printed in place of starting, before an exit with status 1.
	Fail string
	// Gate is a screen that is shown in place of the composer until a key is pressed.
	Gate string
}

// What a fake records. Each is a list of texts.
const (
	Args        = "args"
	Environment = "environment"
	Workdir     = "workdir"
	Prompts     = "prompts"
	// Answers are the keys that ended a gate, an ask or a hold.
	Answers = "answers"
	// HookFaults are hooks that printed something or failed.
	HookFaults = "hook-faults"
)

// Recorded returns what the fake in a session has recorded so far.
func Recorded(home, slug, what string) []string {
	data, _ := os.ReadFile(recordPath(home, slug, what)) // no file is no records
	texts := strings.Split(string(data), "\x00")
	return texts[:len(texts)-1]
}

func recordPath(home, slug, what string) string {
	return filepath.Join(home, filepath.Dir(QuirksFile), slug+"."+what)
}

func record(what string, texts ...string) {
	for _, text := range texts {
		appendTo(recordPath(os.Getenv("HOME"), os.Getenv("SHED_RC_SLUG"), what), text+"\x00")
	}
}

func appendTo(path, text string) {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	check(err)
	_, err = file.WriteString(text)
	check(cmp.Or(err, file.Close()))
}

// Main acts as an agent and exits, if the process has an agent's name. Call it
// first in TestMain.
func Main() {
	var p persona
	switch filepath.Base(os.Args[0]) {
	case "codex":
		p = newCodex()
	case "cursor-agent":
		p = newCursor()
	case "claude":
		p = claude{}
	default:
		return
	}
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println("fake", Version)
		os.Exit(0)
	}
	dir, err := os.Getwd()
	check(err)
	record(Workdir, dir)
	record(Args, os.Args[1:]...)
	record(Environment, os.Environ()...)
	t := &terminal{persona: p}
	if data, err := os.ReadFile(filepath.Join(os.Getenv("HOME"), QuirksFile)); err == nil {
		check(json.Unmarshal(data, &t.Quirks))
	}
	if t.Fail != "" {
		fmt.Fprintln(os.Stderr, t.Fail)
		os.Exit(1)
	}
	t.run()
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fake agent:", err)
		os.Exit(2)
	}
}
