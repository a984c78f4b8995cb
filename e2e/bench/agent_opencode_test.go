package bench

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"strings"
)

const opencodeSession = "ses_standin"

type opencode struct {
	link *link
	// frames waits for the hub, which is the stream's only reader.
	frames chan []byte
	// recording is the last one replayed, moved into our session.
	recording []byte
}

func newOpencode(l *link) *opencode {
	o := &opencode{link: l, frames: make(chan []byte)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /event", o.stream)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "[]") })
	mux.HandleFunc("POST /session/"+opencodeSession+"/permissions/{id}", func(w http.ResponseWriter, r *http.Request) {
		l.say(saidAnswered, string(got(io.ReadAll(r.Body))))
		o.frames <- opencodeEvent("permission.replied", object{"requestID": r.PathValue("id"), "reply": "once"})
		fmt.Fprint(w, "true")
	})
	listener := got(net.Listen("tcp4", "127.0.0.1:"+os.Getenv("SHED_RC_OPENCODE_PORT")))
	go func() { must(http.Serve(listener, mux)) }()
	return o
}

func opencodeEvent(kind string, properties object) []byte {
	properties["sessionID"] = opencodeSession
	return fmt.Appendf(nil, "data: %s\n\n", encode(object{"type": kind, "properties": properties}))
}

func (o *opencode) stream(w http.ResponseWriter, r *http.Request) {
	info := object{"id": opencodeSession, "directory": got(os.Getwd())}
	frames := append(opencodeEvent("server.connected", object{}), opencodeEvent("session.created", object{"info": info})...)
	for {
		got(w.Write(frames))
		must(http.NewResponseController(w).Flush())
		select {
		case frames = <-o.frames:
		case <-r.Context().Done():
			return
		}
	}
}

func (o *opencode) frame(draft string, _ bool) (title string, rows []string) {
	return "OpenCode", []string{"  ┃  " + draft, "  ┃  Build · Stand-in", "  ╹" + strings.Repeat("▀", 75)}
}

func (o *opencode) say(role, words, status string) {
	id := rand.Text()
	part := object{"id": id, "messageID": id, "type": "text", "text": words, "time": object{"end": 1}}
	o.frames <- bytes.Join([][]byte{
		opencodeEvent("message.updated", object{"info": object{"id": id, "role": role}}),
		opencodeEvent("message.part.updated", object{"part": part}),
		opencodeEvent("session.status", object{"status": object{"type": status}}),
	}, nil)
}

func (o *opencode) begin(prompt string) { o.say("user", prompt, "busy") }

func (o *opencode) end(reply string) { o.say("assistant", reply, "idle") }

func (o *opencode) ask(cue note) {
	o.frames <- opencodeEvent("permission.asked", object{"id": "per_" + rand.Text(), "permission": "bash", "metadata": object{"command": cue.Text}})
}

// replay gives each round ids of its own, or the fold would drop it as a repeat.
func (o *opencode) replay(recording []byte, round int) {
	if round == 0 {
		o.recording = regexp.MustCompile(`ses_[A-Za-z0-9]+`).ReplaceAll(recording, []byte(opencodeSession))
		o.recording = regexp.MustCompile(`(?m)^.*"server.connected".*\n\n`).ReplaceAll(o.recording, nil)
	}
	unique := rand.Text()[:8]
	o.frames <- bytes.ReplaceAll(bytes.ReplaceAll(o.recording, []byte("msg_"), []byte("msg_"+unique)), []byte("prt_"), []byte("prt_"+unique))
}
