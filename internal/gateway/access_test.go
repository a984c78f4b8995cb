package gateway

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

func TestACookieServesOnlyTheAccountThatSignedIn(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	a, err := loadAccess(t.Context(), filepath.Join(t.TempDir(), "token"))
	must(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	defer listener.Close()
	browser, err := net.Dial("tcp", listener.Addr().String())
	must(err)
	defer browser.Close()
	accepted, err := listener.Accept()
	must(err)
	defer accepted.Close()

	signIn := httptest.NewRecorder()
	must(a.login(signIn, httptest.NewRequestWithContext(noteAccount(t.Context(), accepted), http.MethodPost, "/api/login", nil)))
	cookie, err := http.ParseSetCookie(signIn.Header().Get("Set-Cookie"))
	must(err)
	for account, want := range map[string]bool{strconv.Itoa(os.Geteuid()): true, strconv.Itoa(os.Geteuid() + 1): false, "": false} {
		request := httptest.NewRequestWithContext(context.WithValue(t.Context(), accountKey{}, account), http.MethodGet, "/api/info", nil)
		request.AddCookie(cookie)
		if err := a.check(httptest.NewRecorder(), request); (err == nil) != want {
			t.Errorf("account %q got %v", account, err)
		}
	}
}
