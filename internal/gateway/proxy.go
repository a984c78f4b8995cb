package gateway

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	// maxReply has room for an approval of the largest file that a hook carries.
	maxReply = 16 << 20
	// replyPatience is longer than a create with a kickoff can take.
	replyPatience = 45 * time.Second
)

// forward returns the handler that relays a request to the host's bridge. None
// of its headers go along, and so neither does the token.
func forward(limit int64) func(*link, http.ResponseWriter, *http.Request) error {
	return func(l *link, w http.ResponseWriter, r *http.Request) (err error) {
		var body []byte
		if limit > 0 {
			if body, err = web.ReadBody(w, r, limit); err != nil {
				if refusal, _ := errors.AsType[*wire.Error](err); refusal.Code == wire.TooLarge {
					return wire.GatewayTooLarge.Errorf("%v", err)
				}
				return err
			}
		}
		below := strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api/sheds/"+l.Name), "/rc")
		ctx, cancel := context.WithTimeout(r.Context(), replyPatience)
		defer cancel()
		status, reply, err := l.exchange(ctx, r.Method, url.URL{Path: below, RawQuery: r.URL.RawQuery}, body)
		if err != nil {
			return err
		}
		return web.ReplyEncoded(w, status, reply)
	}
}

// open sends a request, once: nothing here ever repeats one.
func (l *link) open(ctx context.Context, method string, target url.URL, body []byte) (*http.Response, error) {
	conn, err := l.conn(ctx)
	if err != nil {
		return nil, err
	}
	if method == http.MethodHead {
		method = http.MethodGet
	}
	target.Scheme, target.Host = "http", "bridge"
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, errNoRoute
	}
	response, err := conn.RoundTrip(request)
	if err != nil {
		return nil, noReply(err)
	}
	return response, nil
}

func noReply(err error) error {
	return wire.ProxyFailed.Errorf("the host gave no reply (%v); the request may or may not have been carried out", err)
}

// exchange returns a host's reply, if it is JSON with a status that a hub might give.
func (l *link) exchange(ctx context.Context, method string, target url.URL, body []byte) (status int, reply []byte, err error) {
	response, err := l.open(ctx, method, target, body)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	buffer := bytes.NewBuffer(make([]byte, 0, min(max(response.ContentLength, 0), maxReply)+bytes.MinRead))
	if _, err := buffer.ReadFrom(io.LimitReader(response.Body, maxReply+1)); err != nil {
		return 0, nil, noReply(err)
	}
	status, reply = response.StatusCode, buffer.Bytes()
	switch {
	case len(reply) > maxReply:
		return 0, nil, wire.ProxyFailed.Errorf("the host's reply is over the limit of 16 MiB")
	case status < 200 || status > 599 || status/100 == 3 || status == http.StatusUnauthorized || !isJSON(reply):
		return 0, nil, wire.ProxyFailed.Errorf("the host answered with status %d, and not as a hub does; is its shed-ext-rc older than this one?", status)
	}
	return status, reply, nil
}
