package bench

import (
	"context"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/tidwall/gjson"
)

// serverSuffix tells the link of a session's app-server from that of its UI.
const serverSuffix = "/server"

// runCodexServer is as much of codex's app-server as an approval takes. It takes
// cues once the hub has greeted it.
func runCodexServer(socket string) {
	must(http.Serve(got(net.Listen("unix", socket)), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, conn := context.Background(), got(websocket.Accept(w, r, nil))
		send := func(message object) { must(wsjson.Write(ctx, conn, message)) }
		var l *link
		for {
			_, data, err := conn.Read(ctx)
			if err != nil {
				return
			}
			message := gjson.ParseBytes(data)
			switch id := message.Get("id").Str; message.Get("method").Str {
			case "initialized":
				l = dialLink(os.Getenv("SHED_RC_SLUG") + serverSuffix)
				go l.obey(func(cue note) {
					send(object{"id": time.Now().String(), "method": "item/commandExecution/requestApproval", "params": object{"command": cue.Text}})
				})
			case "":
				l.say(saidAnswered, message.Get("result").Raw)
				send(object{"method": "serverRequest/resolved", "params": object{"requestId": id}})
			default:
				send(object{"id": id, "result": object{}})
			}
		}
	})))
}
