package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"shed-ext-rc/internal/text"
)

const (
	// holdPrompt starts a turn that runs until it is interrupted. Any other is
	// answered at once, with replyTo.
	holdPrompt = "hold"
	// scrollback is more than any listing reads.
	scrollback = 300
)

var rule = strings.Repeat("─", 78)

func replyTo(prompt string) string { return "reply " + text.Digest(prompt) }

// A persona is what tells one stand-in from another.
type persona interface {
	frame(draft string, busy bool) (title string, rows []string)
	begin(prompt string)
	// end finishes the turn, as interrupted if there is no reply.
	end(reply string)
}

type (
	asker    interface{ ask(cue note) }
	replayer interface {
		// replay records one more copy of a recording.
		replay(recording []byte, round int)
	}
)

// agent is a terminal UI that does nothing until it gets a key or a cue.
type agent struct {
	persona
	link *link

	mu      sync.Mutex
	draft   string
	busy    bool
	printed []string
}

func runAgent[P persona](newPersona func(*link) P) {
	if slices.Contains(os.Args, "--version") {
		fmt.Println("1.0.0")
		return
	}
	got(term.MakeRaw(0))
	a := &agent{link: dialLink(os.Getenv("SHED_RC_SLUG"))}
	a.persona = newPersona(a.link)
	fmt.Print("\x1b[?2004h", strings.Repeat("  an earlier line of the conversation, long since scrolled away\r\n", scrollback))
	a.draw()
	go a.link.obey(a.act)
	for keys := bufio.NewReaderSize(os.Stdin, 64<<10); ; {
		key, err := keys.ReadByte()
		if err != nil {
			return
		}
		a.press(key, keys)
	}
}

func (a *agent) press(key byte, rest *bufio.Reader) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case key == '\x1b' && rest.Buffered() > 0: // a bracketed paste
		got(rest.Discard(len("[200~")))
		pasted := got(rest.ReadString('\x1b'))
		got(rest.Discard(len("[201~")))
		a.draft += strings.ReplaceAll(pasted[:len(pasted)-1], "\r", "\n")
	case key == '\x1b':
		a.link.say(saidEscape, "")
		a.end("")
		a.busy = false
	case key == '\r':
		a.submit()
	case key == '\x7f':
		a.draft = a.draft[:max(0, len(a.draft)-1)]
	default:
		a.draft += string(key)
	}
	a.draw()
}

func (a *agent) submit() {
	at, prompt := time.Now(), strings.TrimSpace(a.draft)
	a.link.send(note{What: saidEnter, Text: text.Digest(prompt), Size: len(prompt), At: at})
	a.begin(prompt)
	if a.draft, a.busy = "", prompt == holdPrompt; !a.busy {
		a.end(replyTo(prompt))
	}
}

func (a *agent) act(cue note) {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch cue.What {
	case cuePrint:
		a.printed, a.busy = append(a.printed[max(0, len(a.printed)-14):], "  "+cue.Text), !a.busy
		a.draw()
	case cueBegin:
		a.begin(cue.Text)
	case cueEnd:
		a.end(cue.Text)
	case cueReplay:
		recording := got(os.ReadFile(cue.Text))
		for round := 0; round*len(recording) < cue.Size; round++ {
			a.persona.(replayer).replay(recording, round)
		}
	default:
		a.persona.(asker).ask(cue)
	}
}

// draw is one write, as a real agent's frame is.
func (a *agent) draw() {
	draft := a.draft
	if len(draft) > 60 || strings.Contains(draft, "\n") {
		draft = fmt.Sprintf("[Pasted Content %d chars]", len(draft))
	}
	title, rows := a.frame(draft, a.busy)
	fmt.Print("\x1b]2;" + title + "\a\x1b[H" + strings.Join(slices.Concat(a.printed, rows), "\x1b[K\r\n") + "\x1b[J")
}

type object = map[string]any

func encode(value any) []byte { return got(json.Marshal(value)) }

// A journal is the path of a file of records. Like the agents' own, it appears
// with the first of them.
type journal string

func (j journal) record(records ...object) {
	var lines bytes.Buffer
	for _, record := range records {
		record["timestamp"] = time.Now().UTC()
		must(json.NewEncoder(&lines).Encode(record))
	}
	j.replay(lines.Bytes(), 0)
}

func (j journal) replay(lines []byte, _ int) {
	must(os.MkdirAll(filepath.Dir(string(j)), 0o700))
	f := got(os.OpenFile(string(j), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600))
	defer f.Close()
	got(f.Write(lines))
}
