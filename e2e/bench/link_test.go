package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// linkSocket, in HOME, is where stand-ins reach the benchmark. It lets them be
// driven and timed without tmux or the hub, which are what is being measured.
const linkSocket = "stand-ins.sock"

// A note is a cue for a stand-in, or its word on what it did or was given.
type note struct {
	What, Text string
	Size       int
	At         time.Time
}

// The cues. A stand-in repeats each with the time at which it began to act.
const (
	cuePrint    = "print"    // draw Text, and turn from ready to busy or back
	cueBegin    = "begin"    // record the prompt Text, drawing nothing
	cueEnd      = "end"      // record the reply Text, drawing nothing
	cueReplay   = "replay"   // record Size bytes of the recording at the path Text
	cueAsk      = "ask"      // ask to run the command Text
	cueQuestion = "question" // ask the question Text
)

// What a stand-in says unasked.
const (
	saidHello    = "hello"
	saidEnter    = "enter" // Text is the prompt's digest, and Size its length
	saidEscape   = "escape"
	saidAnswered = "answered" // Text is the answer in the agent's own protocol
)

type link struct {
	mu   sync.Mutex
	conn net.Conn
	in   *json.Decoder
}

func newLink(conn net.Conn) *link { return &link{conn: conn, in: json.NewDecoder(conn)} }

func dialLink(name string) *link {
	l := newLink(got(net.Dial("unix", filepath.Join(os.Getenv("HOME"), linkSocket))))
	l.say(saidHello, name)
	return l
}

func (l *link) say(what, text string) { l.send(note{What: what, Text: text, At: time.Now()}) }

func (l *link) send(n note) {
	l.mu.Lock()
	defer l.mu.Unlock()
	must(json.NewEncoder(l.conn).Encode(n))
}

// obey acts on cues until the benchmark hangs up.
func (l *link) obey(act func(note)) {
	for {
		var cue note
		if l.in.Decode(&cue) != nil {
			return
		}
		began := time.Now()
		act(cue)
		l.send(note{What: cue.What, At: began})
	}
}

// next passes over notes until one of the kind comes.
func (l *link) next(what string, patience time.Duration) (note, error) {
	must(l.conn.SetReadDeadline(time.Now().Add(patience)))
	for {
		var n note
		if err := l.in.Decode(&n); err != nil {
			return n, fmt.Errorf("waiting for a stand-in's %q: %w", what, err)
		}
		if n.What == what {
			return n, nil
		}
	}
}
