package codex

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/wire"
)

const (
	connectPatience = 2 * time.Second
	redial          = time.Second
)

// Watch implements lanes.Watchable.
func (Live) Watch(host lanes.Host, pane *lanes.Pane) lanes.Watcher {
	return &liveWatcher{watcher: watcher{host: host, pane: pane}, socket: pane.Env[socketKey], inbox: lanes.NewInbox()}
}

// liveWatcher takes the feed from the rollout, as a watcher does, and from the
// server only what the rollout lacks: the requests that wait for a person.
type liveWatcher struct {
	watcher
	socket string
	inbox  *lanes.Inbox
	// lastTurn is the id of the turn that the hub last started.
	lastTurn atomic.Pointer[string]

	conn     *connection // nil while there is none
	messages <-chan gjson.Result
	retry    <-chan time.Time
	// active are the threads with a turn running, a sub-agent's too. Each has the
	// id of our request to hear of it, or subscribed, or nothing yet.
	active   map[string]string
	requests []*request
	// patches are the edits under way by item, since a request names none.
	patches map[string]string
	// stale means that we have answered a sub-agent's request, whose dialog stays up.
	stale bool
}

const (
	subscribed = "subscribed"
	// skipped marks a thread that cannot be subscribed to until its status changes.
	skipped = "skipped"
)

// request is one of the server's that is waiting for an answer.
type request struct {
	// id is the hub's, and rpcID the server's, as JSON.
	id, rpcID, thread, turn string
	params                  gjson.Result
	// decision is ours, once sent. resolved is closed when the server has any.
	decision wire.Decision
	resolved chan struct{}
}

func (w *liveWatcher) Run(ctx context.Context) {
	defer w.inbox.Close()
	w.files = w.host.Files()
	defer w.files.Follow()
	w.update()
	for {
		if w.retry == nil {
			w.connect(ctx)
			w.subscribe(ctx)
		}
		// Of an ask from before we came, the screen knows until the server repeats it.
		if w.conn != nil && (len(w.requests) > 0 || !titleAsks().MatchString(w.pane.Title)) {
			w.fold.SetLink(lanes.LinkUp)
		}
		w.report(ctx)
		w.dismissStale(ctx)
		select {
		case <-ctx.Done():
			return
		case w.pane = <-w.host.Panes():
			w.update()
		case <-w.files.Changed():
			w.update()
		case <-w.retry:
			w.retry = nil
		case job := <-w.inbox.Jobs():
			job()
		case message, open := <-w.messages:
			if open {
				w.receive(message)
			} else {
				w.disconnected()
			}
		}
	}
}

func (w *liveWatcher) connect(ctx context.Context) {
	if w.conn != nil || w.pane.Dead || threadPrefix(w.pane.Title) == "" {
		return
	}
	greeting, cancel := context.WithTimeout(ctx, connectPatience)
	defer cancel()
	conn, err := connect(greeting, w.socket)
	if err != nil {
		w.disconnected()
		return
	}
	w.conn, w.messages, w.active, w.patches = conn, conn.messages(ctx), map[string]string{}, map[string]string{}
	// Whatever is loaded may have been asking since before we came.
	_, _ = conn.request(ctx, "thread/loaded/list", object{}) // a failure ends the messages
}

func (w *liveWatcher) disconnected() {
	w.conn, w.messages, w.retry = nil, nil, time.After(redial)
	w.fold.SetLink("") // the rollout still holds
	w.resolve(func(*request) bool { return true })
}

// subscribe asks to hear of each active thread. The server then repeats its open requests.
func (w *liveWatcher) subscribe(ctx context.Context) {
	for thread, state := range w.active {
		if state == "" && w.conn != nil {
			w.active[thread], _ = w.conn.request(ctx, "thread/resume", object{"threadId": thread, "excludeTurns": true})
		}
	}
}

func (w *liveWatcher) receive(message gjson.Result) {
	params := message.Get("params")
	thread := params.Get("threadId").Str
	switch method := message.Get("method").Str; method {
	case "":
		w.response(message)
	case "thread/status/changed":
		if params.Get("status.type").Str != "active" {
			delete(w.active, thread)
		} else if w.active[thread] != subscribed {
			w.active[strings.Clone(thread)] = ""
		}
	case "item/started":
		if item := params.Get("item"); item.Get("type").Str == "fileChange" {
			w.patches[item.Get("id").Str] = patchOf(item)
		}
	case "item/completed":
		delete(w.patches, params.Get("item.id").Str)
	case "serverRequest/resolved":
		w.resolve(func(r *request) bool { return r.rpcID == params.Get("requestId").Raw })
	case "turn/completed":
		w.resolve(func(r *request) bool { return r.thread == thread && r.turn == params.Get("turn.id").Str })
	default:
		if id := message.Get("id"); id.Exists() {
			w.asked(method, id.Raw, params)
		}
	}
}

func (w *liveWatcher) response(message gjson.Result) {
	for _, thread := range message.Get("result.data").Array() {
		if _, known := w.active[thread.Str]; !known {
			w.active[thread.Str] = ""
		}
	}
	for thread, state := range w.active {
		switch {
		case state != message.Get("id").Str:
		case message.Get("result").Exists():
			w.active[thread] = subscribed
		default:
			// It has no rollout yet. Asking for a person will change its status.
			w.active[thread] = skipped
		}
	}
}

func patchOf(item gjson.Result) string {
	var patch strings.Builder
	for _, change := range item.Get("changes").Array() {
		patch.WriteString(change.Get("kind.type").Str + " " + change.Get("path").Str)
		if moved := change.Get("kind.move_path").Str; moved != "" {
			patch.WriteString(" → " + moved)
		}
		patch.WriteString("\n" + strings.TrimSuffix(change.Get("diff").Str, "\n") + "\n")
	}
	return patch.String()
}

func (w *liveWatcher) asked(method, rpcID string, params gjson.Result) {
	r := &request{rpcID: rpcID, thread: params.Get("threadId").Str, turn: params.Get("turnId").Str, params: params, resolved: make(chan struct{})}
	// The server's own ids start over with each server.
	r.id = "cx-" + text.Digest(r.thread+"/"+params.Get("itemId").Str+"/"+rpcID)
	if slices.ContainsFunc(w.requests, func(open *request) bool { return open.id == r.id }) {
		return
	}
	w.update() // the call's own row comes first
	var ask lanes.Ask
	switch method {
	case "item/commandExecution/requestApproval":
		command := cmp.Or(params.Get("command").Str, params.Raw)
		ask = lanes.Awaiting(r.id, &wire.Tool{Name: "exec_command", Detail: w.pane.RunIn(params.Get("cwd").Str, command)}, command)
		ask.Always = "this same command"
	case "item/fileChange/requestApproval":
		ask = w.askToPatch(r)
	case "item/tool/requestUserInput":
		ask = lanes.Inquiry(r.id, params.Get("questions"))
	default:
		return // it is for the UI, and any dialog shows on the screen
	}
	w.fold.At(time.Now())
	w.fold.Ask(ask)
	w.requests = append(w.requests, r)
}

func (w *liveWatcher) askToPatch(r *request) lanes.Ask {
	item := r.params.Get("itemId").Str
	patch := w.patches[item]
	// If we came too late for the item, the rollout has the call that made it.
	if c := w.fold.findCall(func(c *call) bool { return c.id == item || c.script() && !c.closed }); patch == "" && c != nil && r.thread == w.thread {
		patch = c.input
	}
	if patch == "" {
		return lanes.Ask{ID: r.id, Summary: "awaiting approval: edits that only the terminal shows"}
	}
	first, _, _ := strings.Cut(patch, "\n")
	ask := lanes.Awaiting(r.id, &wire.Tool{Name: "apply_patch", Detail: patch}, first)
	ask.Always = "any change to these files"
	return ask
}

func (w *liveWatcher) resolve(over func(*request) bool) {
	w.requests = slices.DeleteFunc(w.requests, func(r *request) bool {
		if !over(r) {
			return false
		}
		w.fold.At(time.Now())
		w.fold.Settle(r.id, r.decision)
		close(r.resolved)
		return true
	})
}
