//go:build fixtures

package capture

import (
	"bufio"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"shed-ext-rc/e2e/rig"
)

const (
	opencodeComposer = "Build · Scripted"
	opencodeBusy     = "esc interrupt"
	opencodeAsks     = "Permission required"
	opencodeTurnEnd  = `"type":"session.idle"`
)

func startOpencode(s *session) (addr string) {
	addr = rig.FreeAddr(s.t)
	host, port, err := net.SplitHostPort(addr)
	s.check(err)
	s.start("--hostname", host, "--port", port)
	return addr
}

// subscribe makes opencode's event stream the session's record.
func subscribe(s *session, addr string) {
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://"+addr+"/event", nil)
	s.check(err)
	var (
		mu     sync.Mutex
		stream strings.Builder
	)
	go func() {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return // The wait for the first event fails.
		}
		defer response.Body.Close()
		for lines := bufio.NewScanner(response.Body); lines.Scan(); {
			mu.Lock()
			stream.WriteString(lines.Text() + "\n")
			mu.Unlock()
		}
	}()
	s.record = func() string {
		mu.Lock()
		defer mu.Unlock()
		return stream.String()
	}
	s.awaitRecord("server.connected")
}

func TestOpencodeNeedsAuth(t *testing.T) {
	s := newSession(t, "opencode", rig.Opencode)
	s.world.WriteFile(".config/opencode/opencode.json", `{"enabled_providers":[]}`)
	startOpencode(s)
	s.capture("needs-auth", "Connect a provider", "Search")
}

func TestOpencodeComposer(t *testing.T) {
	s := newSession(t, "opencode", rig.Opencode)
	startOpencode(s)
	s.capture("ready-home", opencodeComposer, "Ask anything")
	s.captureDrafts("[Pasted")
	s.press("Tab")
	s.capture("plan", "Plan · Scripted")
}

// TestOpencodeTurns saves one conversation's stream in a file per turn.
func TestOpencodeTurns(t *testing.T) {
	s := newSession(t, "opencode", rig.Opencode)
	addr := startOpencode(s)
	s.await(opencodeComposer)
	subscribe(s, addr)
	saved := 0
	finish := func(name string, idleEvents int) {
		for range idleEvents {
			s.awaitRecord(opencodeTurnEnd)
		}
		s.await(opencodeComposer, "!"+opencodeBusy)
		stream := s.record()
		end := strings.LastIndex(stream, "\n\n") + len("\n\n")
		s.saveRecord(name+".sse", stream[saved:end])
		saved, s.recordRead = end, end
	}

	s.submit("RUN:echo hello")
	finish("1-run", 1)
	s.capture("ready-conversation", opencodeComposer, "done")

	s.submit("ASK:touch approved")
	s.capture("permission", opencodeAsks, "Reject")
	s.press("Enter")
	finish("2-ask-approved", 1)

	s.submit("ASK:touch declined")
	s.await(opencodeAsks)
	s.press("Escape")
	finish("3-ask-declined", 1)

	s.submit("PATCH:notes.txt")
	finish("4-patch", 1)

	s.submit("HOLD")
	s.capture("working", "holding", opencodeBusy)
	s.press("Escape")
	s.await("again to interrupt")
	s.press("Escape")
	finish("5-interrupt", 2) // The partial text comes between the two.

	s.submit("FAIL")
	finish("6-fail", 1)

	s.submit("QUESTION")
	s.capture("question", "Which colour?", "esc dismiss")
	s.press("Enter")
	finish("7-question", 1)

	s.enter("SPAWN:ASK:touch child")
	s.submitted = append(s.submitted, "SPAWN:ASK:touch child")
	s.awaitPrompt("ASK:touch child")
	s.await(opencodeAsks)
	s.press("Enter")
	finish("8-subagent-ask", 2) // The child's, then the parent's.

	s.press("C-x", "l")
	s.capture("sessions-dialog", "Sessions", "Search", "Scripted conversation")
}
