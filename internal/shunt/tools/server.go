// Package tools is an MCP server with seven tools that work on any host. They
// take the arguments of pi's own, and answer as those do.
//
// This machine is reached as any other is, through a channel to sh, so each tool
// is written once. Nothing falls back from one host to another.
package tools

import (
	"context"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"shed-ext-rc/internal/version"
)

// maxMessage lets the largest write through, however JSON spells its text.
const maxMessage = 400 << 20

type server struct {
	settings
	queue queue
	order order
	// slots holds a channel of tokens for each target.
	slots sync.Map
}

// serve answers a client until it hangs up.
func serve(ctx context.Context, settings settings, stdin io.Reader, stdout io.Writer) error {
	s := &server{settings: settings, order: order{defaultHost: settings.Host}}
	m := mcp.NewServer(&mcp.Implementation{Name: "shunt", Version: version.Version}, &mcp.ServerOptions{Instructions: settings.describe()})
	const looks, changes = true, false
	add(s, m, "bash", changes, s.bash, "Run a bash command, and return the last 2000 lines or 50KB of its output. "+
		`Longer output is saved to a file on the local machine: read that with host "local". Each call starts afresh, so cd does not last.`)
	add(s, m, "read", looks, s.read, "Read a text file, up to 2000 lines or 50KB at a time, or an image (JPEG, PNG, GIF, WebP, BMP).")
	add(s, m, "write", changes, s.write, "Create or replace a file, making its directories.")
	add(s, m, "edit", changes, s.edit, "Replace blocks of text in a file. Each oldText must occur once in the file as it was, and none may overlap.")
	add(s, m, "find", looks, s.find, "Find files by a glob, heeding .gitignore. Paths are relative to the directory searched.")
	add(s, m, "grep", looks, s.grep, "Search the contents of files, heeding .gitignore.")
	add(s, m, "ls", looks, s.ls, "List a directory, dotfiles included. Directories end in a slash.")

	defer s.queue.drain()
	s.order.Transport = &mcp.IOTransport{Reader: io.NopCloser(stdin), Writer: unclosed{stdout}, MaxLineLength: maxMessage}
	return m.Run(ctx, &s.order)
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// On is the argument that every tool has.
type On struct {
	Host string `json:"host,omitempty" jsonschema:"local, a shunt alias or an ssh destination; the server's instructions name the default"`
}

func (o On) host() string { return o.Host }

// call is one use of a tool.
type call struct {
	place
	request *mcp.CallToolRequest
}

type result = mcp.CallToolResult

func add[Args interface{ host() string }](s *server, m *mcp.Server, name string, readOnly bool, run func(context.Context, call, Args) (*result, error), description string) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(!readOnly)}}
	mcp.AddTool(m, tool, func(ctx context.Context, request *mcp.CallToolRequest, args Args) (*result, any, error) {
		where, err := s.placeOf(args.host())
		if err != nil {
			return nil, nil, err
		}
		if err := s.order.await(ctx, request.Extra); err != nil {
			return nil, nil, err
		}
		r, err := run(ctx, call{where, request}, args)
		return r, nil, err
	})
}

func says(text string) *result {
	return &result{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}
