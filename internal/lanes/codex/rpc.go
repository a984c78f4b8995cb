package codex

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync/atomic"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/version"
)

type object = map[string]any

// invalidRequest is the server's code for a request that does not fit its state.
const invalidRequest = -32600

type rpcError struct {
	code    int64
	message string
}

func (e *rpcError) Error() string { return e.message }

// connection is JSON-RPC, over a WebSocket, over the server's unix socket.
type connection struct {
	socket *websocket.Conn
	lastID atomic.Int64
}

// connect opens a connection and greets the server. That must wait until the UI
// has: the first client's name is recorded as the origin of every thread.
func connect(ctx context.Context, path string) (*connection, error) {
	// The path is a link to a shorter one, since a socket's may not be long.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}}
	//nolint:bodyclose // the library closes it
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport}})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(lanes.MaxRecord)
	c := &connection{socket: socket}
	_, err = c.call(ctx, "initialize", object{"clientInfo": object{"name": "shed_rc_hub", "version": version.Version}})
	if err == nil {
		err = wsjson.Write(ctx, socket, object{"method": "initialized"})
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *connection) close() { _ = c.socket.CloseNow() }

func (c *connection) read(ctx context.Context) (gjson.Result, error) {
	_, data, err := c.socket.Read(ctx)
	return gjson.ParseBytes(data), err
}

// request sends a request, whose response will carry the id.
func (c *connection) request(ctx context.Context, method string, params object) (id string, err error) {
	id = fmt.Sprint("hub-", c.lastID.Add(1))
	return id, wsjson.Write(ctx, c.socket, object{"id": id, "method": method, "params": params})
}

// call makes a request and waits for its result, passing over all else. The
// server's own requests are never refused: that would refuse them for the person too.
func (c *connection) call(ctx context.Context, method string, params object) (gjson.Result, error) {
	id, err := c.request(ctx, method, params)
	for err == nil {
		var message gjson.Result
		if message, err = c.read(ctx); err != nil || message.Get("id").Str != id {
			continue
		}
		if failure := message.Get("error"); failure.Exists() {
			err = &rpcError{code: failure.Get("code").Int(), message: failure.Get("message").Str}
			break
		}
		return message.Get("result"), nil
	}
	return gjson.Result{}, fmt.Errorf("%s: %w", method, err)
}

// respond answers a request of the server's, whose id is given as JSON.
func (c *connection) respond(ctx context.Context, id string, result object) error {
	return wsjson.Write(ctx, c.socket, object{"id": json.RawMessage(id), "result": result})
}

// messages yields all that the server sends, until the connection or ctx ends.
func (c *connection) messages(ctx context.Context) <-chan gjson.Result {
	messages := make(chan gjson.Result, 16)
	go func() {
		defer close(messages)
		defer c.close()
		for {
			message, err := c.read(ctx)
			if err != nil {
				return
			}
			select {
			case messages <- message:
			case <-ctx.Done():
				return
			}
		}
	}()
	return messages
}

func isInvalid(err error) bool {
	refusal, ok := errors.AsType[*rpcError](err)
	return ok && refusal.code == invalidRequest
}
