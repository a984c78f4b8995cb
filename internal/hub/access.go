package hub

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"shed-ext-rc/internal/peer"
	"shed-ext-rc/internal/wire"
)

type strangerKey struct{}

// vetPeer runs at accept, while the kernel can still say whose socket it is.
func vetPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, strangerKey{}, peer.CheckClient(conn))
}

// checkAccess keeps out other accounts and web pages, either of which could
// otherwise run commands as this user.
func checkAccess(r *http.Request) error {
	if stranger, _ := r.Context().Value(strangerKey{}).(error); stranger != nil {
		return wire.Forbidden.Errorf("this hub serves only its own user and root: %v", stranger)
	}
	if _, fromPage := r.Header["Origin"]; fromPage {
		return wire.Forbidden.Errorf("web pages may not call the hub; send no Origin header")
	}
	// Any port will do, since a forward has its own. Another name is DNS rebinding.
	host := (&url.URL{Host: r.Host}).Hostname()
	if addr, _ := netip.ParseAddr(host); !addr.IsLoopback() && !strings.EqualFold(host, "localhost") {
		return wire.Forbidden.Errorf("the Host header must be localhost or a loopback address")
	}
	return nil
}
