package gateway

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"

	"shed-ext-rc/internal/peer"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/userfile"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const cookieLife = 400 * 24 * 60 * 60 // the most seconds that browsers allow

// access admits those who have the token.
type access struct {
	token string
	// cookieName is derived from the token, since cookies know no ports, and two
	// gateways may be forwarded to one machine.
	cookieName  string
	crossOrigin http.CrossOriginProtection
}

type accountKey struct{}

// noteAccount records which of this machine's accounts has connected, if any.
func noteAccount(ctx context.Context, conn net.Conn) context.Context {
	account := ""
	if uid, err := peer.Owner(conn); err == nil {
		account = strconv.Itoa(uid)
	}
	return context.WithValue(ctx, accountKey{}, account)
}

// cookieFor is good for one account only. A browser also sends it to other ports,
// where another account may be listening.
func (a *access) cookieFor(r *http.Request) string {
	return a.derive("cookie of " + r.Context().Value(accountKey{}).(string))
}

func (a *access) derive(purpose string) string {
	mac := hmac.New(sha256.New, []byte(a.token))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}

// loadAccess reads the token, making one the first time.
func loadAccess(ctx context.Context, path string) (*access, error) {
	unlock, err := userfile.Lock(ctx, path+".lock")
	if err != nil {
		return nil, err
	}
	defer unlock()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte(rand.Text() + "\n")
		err = userfile.Write(path, data, 0o600)
	}
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(text.WithoutBOM(string(data)))
	if !regexp.MustCompile(`^[\w-]{24,256}$`).MatchString(token) {
		return nil, fmt.Errorf("%s must hold 24 to 256 letters, digits, hyphens or underscores; delete it to get a new token", path)
	}
	a := &access{token: token}
	a.cookieName = "shed_rc_" + a.derive("name")[:8]
	return a, os.Chmod(path, 0o600)
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (a *access) check(w http.ResponseWriter, r *http.Request) error {
	scheme, token, bears := strings.Cut(r.Header.Get("Authorization"), " ")
	// Another scheme is for a proxy in front of us.
	if bears = bears && strings.EqualFold(scheme, "Bearer"); bears && same(token, a.token) {
		return nil
	}
	if a.crossOrigin.Check(r) != nil {
		return wire.GatewayForbidden.Errorf("another site's page may not call the gateway")
	}
	for _, cookie := range r.CookiesNamed(a.cookieName) {
		if !bears && same(cookie.Value, a.cookieFor(r)) {
			return nil
		}
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	return wire.GatewayUnauthorized.Errorf("open the URL that the gateway printed, or send the token in ~/.shed-rc-hub/gateway.token as a Bearer")
}

// login sets the cookie. Without a Path it covers this route's folder, which is
// the API under whatever prefix a proxy has given it.
func (a *access) login(w http.ResponseWriter, r *http.Request) error {
	http.SetCookie(w, &http.Cookie{
		Name: a.cookieName, Value: a.cookieFor(r), MaxAge: cookieLife, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https",
	})
	return web.Reply(w, http.StatusOK, map[string]bool{"signed_in": true})
}
