package gateway

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"shed-ext-rc/internal/wire"
)

func TestADeeplyNestedReplyIsRefused(t *testing.T) {
	s := newSite(t)
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/sessions":      replying(wire.Sessions{Sessions: []wire.Session{}}),
		"/v1/sessions/deep": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(strings.Repeat("[", 15<<20))) },
	})
	answered(t, s.start().Get(farHub+"/sessions/deep"), "502 RC_PROXY_FAILED")
}

func TestAnEndlessListIsRefusedButNotALongText(t *testing.T) {
	s := newSite(t)
	var list atomic.Value
	code := strings.Repeat(`{["\,`, 100_000)
	list.Store([]wire.Session{{Slug: "a", Kind: "shell", State: wire.Ready, Lane: wire.LaneTUI, DisplayName: code}})
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"/v1/sessions": func(w http.ResponseWriter, r *http.Request) { replying(map[string]any{"sessions": list.Load()})(w, r) },
	})
	equal(t, "the text", s.start().awaitStatus("far", wire.ShedRunning).Sessions[0].DisplayName, code)
	list.Store(make([]wire.Session, 20_000))
	contains(t, s.awaitStatus("far", wire.ShedStopped).Error, "too much")
}
