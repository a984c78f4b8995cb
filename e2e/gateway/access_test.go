package gateway

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func TestEveryRouteNeedsTheToken(t *testing.T) {
	s := newSite(t).start()
	paths := rig.Decode[struct{ Paths map[string]map[string]any }](s.near, s.Get("/api/openapi.json").Body).Paths
	equal(t, "paths", len(paths), 22)
	fill := strings.NewReplacer("{name}", "far", "{slug}", "a", "{id}", "b", "{receipt}", "c")
	for path, item := range paths {
		for _, method := range []string{"get", "post", "delete"} {
			for _, credential := range []string{"", "Bearer wrong", "Bearer " + s.Token[1:], "Basic " + s.Token} {
				if item[method] != nil {
					answered(t, s.Request(strings.ToUpper(method), fill.Replace(path)+"?token="+s.Token, "{}", "Authorization", credential), "401 UNAUTHORIZED")
				}
			}
		}
	}

	path := s.near.Home + "/.shed-rc-hub/gateway.token"
	info, err := os.Stat(path)
	check(t, err)
	equal(t, "mode", info.Mode(), 0o600)
	log, _ := os.ReadFile(s.Log)
	equal(t, "in the log", strings.Contains(string(log), s.Token), false)
	s.near.WriteFile(path, "\ufeff"+s.Token+"\r\n\r\n")
	equal(t, "the next gateway's token", s.near.StartGateway().Token, s.Token)
	s.near.WriteFile(path, "\n")
	contains(t, s.near.Run("gateway").Stderr, "delete it to get a new token")
}

func TestTheCookieServesThisSiteOnly(t *testing.T) {
	s := newSite(t).start()
	cookie, err := http.ParseSetCookie(s.Request("POST", "/api/login", "", "X-Forwarded-Proto", "https").Header.Get("Set-Cookie"))
	check(t, err)
	if !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteStrictMode || strings.Contains(cookie.Value, s.Token) {
		t.Fatalf("the cookie is %v", cookie)
	}
	for want, all := range map[string][][]string{
		"400 invalid_request": {
			{},
			{"Origin", s.URL},
			{"Origin", "https://desk.example.ts.net", "Sec-Fetch-Site", "same-origin"}, // behind a proxy
		},
		"403 FORBIDDEN": {
			{"Origin", "https://other.example"},
			{"Origin", "null"},
			{"Origin", "http://127.0.0.1:3000", "Sec-Fetch-Site", "same-site"},
		},
	} {
		for _, headers := range all {
			headers = append(headers, "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value)
			answered(t, s.Request("POST", "/api/sheds/far/sessions", `{"kind":"none"}`, headers...), want)
		}
	}
}

func TestOnlyTheAllowlistReachesAHub(t *testing.T) {
	s := newSite(t)
	var reached atomic.Pointer[http.Request]
	simulateHub(t, s.far, map[string]http.HandlerFunc{
		"GET /v1/sessions": replying(wire.Sessions{Sessions: []wire.Session{}}),
		"/": func(w http.ResponseWriter, r *http.Request) {
			reached.Store(r)
			replying(wire.Sent{Delivered: true})(w, r)
		},
	})
	s.start()
	for want, requests := range map[string][]string{
		"404 NOT_FOUND": {
			"GET /health", "POST /shutdown", "POST /refresh", "POST /ingest/cursor?slug=a&event=stop",
			"POST /sessions/../shutdown", "POST /sessions/%2e%2e/send", "POST /sessions/a%2F..%2F..%2Fshutdown%3F/send", "POST /sessions//send",
			"POST /sessions/a/approvals/..", "POST /sessions/a/approvals/%2E%2E", "POST /sessions/a/approvals/x%2F..%2F..%2F..%2Fshutdown",
			"POST /sessions/a/questions/x%3Fy", "GET /sessions/a/replies/x%00", "GET /sessions/a%0Ab",
		},
		"405 METHOD_NOT_ALLOWED": {"DELETE /sessions/a", "GET /sessions/a/send"},
		"413 REQUEST_TOO_LARGE":  {"POST /sessions/a/input"},
	} {
		for _, request := range requests {
			method, path, _ := strings.Cut(request, " ")
			answered(t, s.Request(method, farHub+path, strings.Repeat(" ", wire.MaxBody+1)), want)
		}
	}
	answered(t, s.Get("/api/sheds/other/rc/v1/sessions"), "404 SHED_NOT_FOUND")
	equal(t, "reached the hub", reached.Load() != nil, false)

	answered(t, s.Request("POST", farHub+"/sessions/a/send?x=1", "{}", "Cookie", "a=b", "Origin", s.URL, "X-Secret", "c"), "200")
	equal(t, "its path", reached.Load().RequestURI, "/v1/sessions/a/send?x=1")
	for name := range reached.Load().Header {
		equal(t, "is "+name+" harmless", slices.Contains([]string{"Content-Length", "User-Agent"}, name), true)
	}
}

func TestAnotherAddressNeedsTLS(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for said, flags := range map[string][]string{
		"--tls-cert and --tls-key": {"--listen", ":1030"},
		"not an ssh destination":   {"--host", "a=-oProxyCommand=id"},
		"NAME=SSH_DESTINATION":     {"--host", "a/b=c"},
		"two hosts":                {"--host", "local", "--host", "local"},
		"HOST:PORT":                {"--listen", "1030"},
	} {
		result := w.Run(append([]string{"gateway"}, flags...)...)
		equal(t, "exit code", result.Code, 2)
		contains(t, result.Stderr, said)
	}

	donor := httptest.NewTLSServer(nil)
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	check(t, err)
	write := func(kind string, der []byte) string {
		return w.WriteFile(kind, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	g := w.StartGateway("--tls-cert", write("CERTIFICATE", donor.Certificate().Raw), "--tls-key", write("PRIVATE KEY", key))
	response, err := donor.Client().Get(g.URL)
	check(t, err)
	defer response.Body.Close()
	equal(t, "served securely", response.StatusCode == http.StatusOK && response.TLS.Version >= tls.VersionTLS12, true)
}
