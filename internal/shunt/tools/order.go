package tools

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

// order is a transport that notes the order in which calls on files arrive, which
// is lost once the SDK has given each call a goroutine. A model that sends a write
// and a read together means them to happen in that order.
type order struct {
	mcp.Transport
	mcp.Connection
	defaultHost string

	mu   sync.Mutex
	open []*arrival
}

// arrival is a call that has not been answered.
type arrival struct {
	id jsonrpc.ID
	// extra is all of a message that the SDK hands on to a tool by identity.
	extra *mcp.RequestExtra
	// name is the path's last part, which most ways of giving a file agree on.
	name, host string
	reads      bool
	answered   chan struct{}
}

func (o *order) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	o.Connection, err = o.Transport.Connect(ctx)
	return o, err
}

func (o *order) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := o.Connection.Read(ctx)
	request, ok := message.(*jsonrpc.Request)
	if !ok || !request.IsCall() || request.Method != "tools/call" {
		return message, err
	}
	if tool := gjson.GetBytes(request.Params, "name").Str; tool == "write" || tool == "edit" || tool == "read" {
		where := gjson.GetManyBytes(request.Params, "arguments.path", "arguments.host")
		name, host := path.Base(where[0].Str), cmp.Or(where[1].Str, o.defaultHost)
		request.Extra = o.admit(request.ID, strings.TrimPrefix(name, "@"), strings.TrimPrefix(host, "@"), tool == "read")
	}
	return message, err
}

func (o *order) admit(id jsonrpc.ID, name, host string, reads bool) *mcp.RequestExtra {
	o.mu.Lock()
	defer o.mu.Unlock()
	extra := new(mcp.RequestExtra)
	if o.indexOf(id) < 0 { // the SDK never answers an id that is in use
		o.open = append(o.open, &arrival{id, extra, name, host, reads, make(chan struct{})})
	}
	return extra
}

func (o *order) indexOf(id jsonrpc.ID) int {
	return slices.IndexFunc(o.open, func(a *arrival) bool { return a.id == id })
}

func (o *order) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		o.mu.Lock()
		if i := o.indexOf(response.ID); i >= 0 {
			close(o.open[i].answered)
			o.open = slices.Delete(o.open, i, i+1)
		}
		o.mu.Unlock()
	}
	return o.Connection.Write(ctx, message)
}

// await returns once the earlier calls on a file of that name have been answered.
// Reads do not wait for each other.
func (o *order) await(ctx context.Context, extra *mcp.RequestExtra) error {
	o.mu.Lock()
	open := slices.Clone(o.open)
	o.mu.Unlock()
	ours := slices.IndexFunc(open, func(a *arrival) bool { return a.extra == extra })
	for _, earlier := range open[:max(ours, 0)] {
		if earlier.name == open[ours].name && earlier.host == open[ours].host && (!earlier.reads || !open[ours].reads) {
			select {
			case <-earlier.answered:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
	}
	return nil
}
