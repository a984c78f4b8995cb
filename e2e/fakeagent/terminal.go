package fakeagent

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"
)

const (
	pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"
	// burst is how soon after a typed key an Enter is part of the same burst.
	burst = 120 * time.Millisecond
	// visible is how much of a draft's end fits in the composer.
	visible = 150
)

// terminal is the agent's screen and keyboard.
type terminal struct {
	Quirks
	persona

	said, dialog string
	draft        []byte
	busy         bool
	turns        int

	pasting bool
	typedAt time.Time
	// onKey, if set, takes the next key in place of the composer.
	onKey func()
}

func (t *terminal) run() {
	_, err := term.MakeRaw(0)
	check(err)
	fmt.Print("\x1b[?2004h")
	t.start()
	if t.Gate != "" {
		t.onKey = func() { t.Gate = "" }
	}
	t.draw()
	hearsAt := time.Now().Add(t.DeafFor)
	var unread string
	for buffer := make([]byte, 64<<10); ; t.draw() {
		n, err := os.Stdin.Read(buffer)
		check(err)
		if time.Now().After(hearsAt) {
			unread = t.take(unread + string(buffer[:n]))
		}
	}
}

// take handles one read, and returns its end if that may be half a paste marker.
func (t *terminal) take(input string) (rest string) {
	pasted := false
	for input != "" {
		size := 1
		switch {
		case t.onKey != nil:
			record(Answers, input)
			then := t.onKey
			t.onKey, size = nil, len(input)
			then()
		case strings.HasPrefix(input, pasteStart), strings.HasPrefix(input, pasteEnd):
			t.pasting, pasted, size = strings.HasPrefix(input, pasteStart), true, len(pasteStart)
		case strings.HasPrefix(pasteStart, input), strings.HasPrefix(pasteEnd, input):
			return input
		case input[0] == '\x7f' && !t.pasting:
			t.draft = t.draft[:max(0, len(t.draft)-1)]
		case input[0] == '\x15' && !t.pasting: // C-u
			t.draft = t.draft[:bytes.LastIndexByte(t.draft, '\n')+1]
		case input[0] != '\r':
			if t.draft = append(t.draft, input[0]); !t.pasting {
				t.typedAt = time.Now()
			}
		case t.pasting, t.BurstEnter && (pasted || time.Since(t.typedAt) < burst):
			t.draft = append(t.draft, '\n')
		default:
			t.submit()
		}
		input = input[size:]
	}
	return ""
}

func (t *terminal) submit() {
	prompt := strings.TrimSpace(string(t.draft))
	record(Prompts, prompt) // a blank one too, which is how a second Enter shows
	time.Sleep(t.SlowEnter)
	t.draft, t.busy = nil, true
	t.draw()
	t.begin(prompt)
	first, _, _ := strings.Cut(prompt, "\n")
	answer := func() {
		t.said, t.dialog, t.busy = fmt.Sprintf("heard: %.60s", first), "", false
		t.turns++
		t.finish(t.said)
	}
	switch verb, rest, _ := strings.Cut(prompt, " "); verb {
	case "crash":
		fmt.Print("\r\nout of cheese\r\n")
		os.Exit(1)
	case "leave":
		os.Exit(0)
	case "hold":
		t.onKey = func() { t.busy = false; t.abort() }
	case "ask":
		t.dialog, t.onKey = rest, answer
	case "tools":
		t.useTools()
		answer()
	default:
		answer()
	}
}

func (t *terminal) draw() {
	draft := strings.ToValidUTF8(string(t.draft[max(0, len(t.draft)-visible):]), "")
	if t.NoEcho {
		draft = ""
	}
	glyph, title, composer := t.frame(strings.Join(strings.Fields(draft), " "), t.busy)
	if t.Glyph != "" && t.turns > 0 {
		composer = strings.Replace(composer, glyph, t.Glyph, 1)
	}
	screen := "  " + t.said + "\n\n" + t.dialog + "\n\n" + composer
	if t.Gate != "" {
		title, screen = "", t.Gate
	}
	// Overwriting, and not clearing first, never shows a blank frame.
	fmt.Print("\x1b]2;" + title + "\a\x1b[H" + strings.ReplaceAll(screen, "\n", "\x1b[K\r\n") + "\x1b[J")
}
