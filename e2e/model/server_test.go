package model

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestParseScript(t *testing.T) {
	for prompt, want := range map[string]step{
		"fix the tests":          {verb: verbSay, arg: "ok"},
		"no PLACEHOLDER, FAILED": {verb: verbSay, arg: "ok"},
		"please RUN:ls -l\nnow":  {verb: verbRun, arg: "ls -l"},
		"SAY:FAIL\ntwice":        {verb: verbSay, arg: "FAIL\ntwice"},
		"SPAWN:ASK:touch x":      {verb: verbSpawn, arg: "ASK:touch x"},
		"BIG:300 bytes":          {verb: verbBig, arg: "300"},
	} {
		if got := parseScript(prompt); got != want {
			t.Errorf("parseScript(%q) = %v, want %v", prompt, got, want)
		}
	}
}

func TestPromptsCountsSubmissionsNotRequests(t *testing.T) {
	s := startServer(t)
	complete(t, s, "one", user("RUN:ls"))
	complete(t, s, "one", user("RUN:ls")) // A retry.
	history := []object{user("RUN:ls"), {"role": "assistant"}, {"role": "tool"}}
	complete(t, s, "one", history...)
	complete(t, s, "one", append(history, user("RUN:ls"))...)
	complete(t, s, "two", user("RUN:ls"))

	if got, want := s.Prompts(), []string{"RUN:ls", "RUN:ls", "RUN:ls"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEarlyReleaseIsNotLost(t *testing.T) {
	s := startServer(t)
	s.Release()
	if got := complete(t, s, "one", user("STALL")); !strings.Contains(got, "released") {
		t.Errorf("got %q, want the reply of a released response", got)
	}
}

func startServer(t *testing.T) *Server {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func user(text string) object { return object{"role": "user", "content": text} }

// complete calls the model as opencode does, and returns the raw stream.
func complete(t *testing.T, s *Server, conversationID string, messages ...object) string {
	t.Helper()
	body := object{"tools": []object{{}}, "messages": messages}.String()
	request, err := http.NewRequest(http.MethodPost, s.URL+"/v1/chat/completions", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-Session-Affinity", conversationID)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stream, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(stream)
}
