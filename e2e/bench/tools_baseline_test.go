package bench

import (
	_ "embed"
	"encoding/json"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/aymanbagabas/go-udiff"
)

//go:embed testdata/files.py
var fileHelper string

type arguments = map[string]any

type stepReply struct {
	Path  string
	Data  []byte
	Lines []string
}

// oneShot is the method of pi-ssh: an ssh call for a command, and for each step
// of a file tool one that starts Python.
func (p pair) oneShot(tool string, args arguments) string {
	ssh := func(stdin string, words ...string) string {
		out, _ := p.exec(stdin, append(slices.Clone(p.ssh), shellescape.QuoteCommand(words))...)
		return out
	}
	if tool == "bash" {
		return ssh("", "bash", "--norc", "-c", args["command"].(string))
	}
	path := args["path"]
	step := func(name string, request arguments) (reply stepReply) {
		request["step"], request["path"] = name, path
		must(json.Unmarshal([]byte(ssh(string(encode(request)), p.python, "-c", fileHelper)), &reply))
		return reply
	}
	path = step("resolve", arguments{}).Path
	switch tool {
	case "read":
		return string(step(tool, arguments{}).Data)
	case "write":
		step("mkdir", arguments{})
		step(tool, arguments{"data": []byte(args["content"].(string))})
		return "Successfully wrote"
	case "edit":
		before, edit := string(step("read", arguments{}).Data), args["edits"].([]map[string]string)[0]
		after := strings.Replace(before, edit["oldText"], edit["newText"], 1)
		step("write", arguments{"data": []byte(after)})
		return "Successfully replaced\n" + udiff.Unified("before", "after", before, after)
	case "ls":
		return strings.Join(step(tool, arguments{}).Lines, "\n")
	default:
		return strings.Join(step(tool, arguments{"pattern": args["pattern"]}).Lines, "\n")
	}
}
