package bridge

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/singleflight"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/peer"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const maxList = 64 << 20

// hubLink reaches the hub over kept connections. Each new one first makes sure
// of a hub, so a request costs no check of its own.
type hubLink struct {
	machine   *rc.Machine
	transport *http.Transport
	// asIs starts no hub.
	asIs     *http.Transport
	starting singleflight.Group
	breaker  breaker
}

func newHubLink(machine *rc.Machine) *hubLink {
	l := &hubLink{machine: machine}
	l.transport = &http.Transport{
		DisableCompression: true, MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute,
		DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
			if err := l.ensure(ctx); err != nil {
				return nil, err
			}
			return peer.Dial(ctx, network, addr)
		},
	}
	l.asIs = l.transport.Clone()
	l.asIs.DialContext = peer.Dial
	return l
}

// sessions returns the JSON of a running hub's list, which the gateway will decode.
func (l *hubLink) sessions(ctx context.Context) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+l.machine.Hub.Addr+"/v1/sessions", nil)
	if err != nil {
		return "", err
	}
	response, err := l.asIs.RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxList))
	if list := gjson.GetBytes(reply, "sessions"); err != nil || list.IsArray() {
		return list.Raw, err
	}
	return "", errors.New(cmp.Or(gjson.GetBytes(reply, "message").Str, "the hub answered "+response.Status+", with no list"))
}

func (l *hubLink) ensure(ctx context.Context) error {
	_, err, _ := l.starting.Do("", func() (any, error) {
		ctx := context.WithoutCancel(ctx)
		if running, err := l.machine.Hub.MakeWay(ctx); running || err != nil {
			return nil, err
		}
		return nil, l.breaker.try(time.Now(), func() error { return l.machine.EnsureHub(ctx) })
	})
	return err
}

func (l *hubLink) relay(w http.ResponseWriter, r *http.Request) error {
	proxy := httputil.ReverseProxy{
		Transport: l.transport, BufferPool: &buffers, ErrorLog: quiet,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", l.machine.Hub.Addr, ""
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			_ = web.Reply(w, http.StatusServiceUnavailable, wire.HubUnavailable.Errorf("%v", err))
		},
	}
	proxy.ServeHTTP(w, r)
	return nil
}

// quiet keeps stderr for the reason why a bridge ended.
var quiet = log.New(io.Discard, "", 0)

var buffers bufferPool

type bufferPool struct{ pool sync.Pool }

func (p *bufferPool) Put(buffer []byte) { p.pool.Put(&buffer) }

func (p *bufferPool) Get() []byte {
	if buffer, ok := p.pool.Get().(*[]byte); ok {
		return *buffer
	}
	return make([]byte, 32<<10)
}
