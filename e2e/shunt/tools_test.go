package shunt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	_ "image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"shed-ext-rc/e2e/rig"
)

// client is the SDK's, on one shunt mcp.
type client struct {
	*pair
	session *mcp.ClientSession
	// progress is the latest that was reported.
	progress atomic.Pointer[string]
}

func (p *pair) connect(flags ...string) *client {
	p.t.Helper()
	c := &client{pair: p}
	options := &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { c.progress.Store(&r.Params.Message) }}
	var err error
	c.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, options).
		Connect(p.t.Context(), &mcp.CommandTransport{Command: p.near.Command("shunt", append([]string{"mcp"}, flags...)...)}, nil)
	p.check(err)
	p.t.Cleanup(func() { _ = c.session.Close() })
	return c
}

func (c *client) call(ctx context.Context, tool string, args result) *mcp.CallToolResult {
	params := &mcp.CallToolParams{Name: tool, Arguments: args}
	params.SetProgressToken(1)
	r, err := c.session.CallTool(ctx, params)
	if err != nil {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}
	}
	return r
}

// text marks an error with "!".
func (c *client) text(tool string, args result) string {
	r := c.call(c.t.Context(), tool, args)
	return map[bool]string{true: "!"}[r.IsError] + r.Content[0].(*mcp.TextContent).Text
}

func edits(pairs ...string) (blocks []result) {
	for pair := range slices.Chunk(pairs, 2) {
		blocks = append(blocks, result{"oldText": pair[0], "newText": pair[1]})
	}
	return blocks
}

func numbers(from, to int) string {
	var lines strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintln(&lines, n)
	}
	return lines.String()
}

func TestEachToolAnswersAlikeHereAndThere(t *testing.T) {
	p := newPair(t)
	for _, w := range []*rig.World{p.near, p.far} {
		w.GitDir("t")
		for name, text := range map[string]string{
			".gitignore": "ignored\n", "ignored": "needle", "B.go": "one\nneedle\nthree\n", "src/a.go": "NEEDLE a.b\r\n", "src/" + hostile: "hostile needle",
			"long": numbers(1, 2500), "wide": strings.Repeat(strings.Repeat("é", 14_999)+"\n", 3), "huge": strings.Repeat("y", 60_000), "empty": "", "BMW": "BMW is text",
			"crlf": "\ufeffa = 1  \r\nb = “two” – cafe\u0301\r\nc = 3\xe9\r\n",
		} {
			w.WriteFile("t/"+name, text)
		}
		p.check(os.Symlink("nowhere", w.Home+"/t/dangling"))
	}
	c := p.connect("--ssh-host", "web")
	for _, step := range []struct {
		tool string
		args result
		want string
	}{
		{"ls", result{"path": "t"}, ".git/\n.gitignore\nB.go\nBMW\ncrlf\nempty\nhuge\nignored\nlong\nsrc/\nwide"},
		{"ls", result{"path": "~/t", "limit": 1}, ".git/\n\n[1 entries limit reached. Use limit=2 for more]"},
		{"ls", result{"path": "t/.git/refs/tags"}, "(empty directory)"},
		{"ls", result{"path": "none"}, "!Path not found: ./none"},
		{"ls", result{"path": "t/long"}, "!Not a directory: ./t/long"},
		{"read", result{"path": "@t/B.go"}, "one\nneedle\nthree\n"},
		{"read", result{"path": "t/src/" + hostile}, "hostile needle"},
		{"read", result{"path": "t/empty"}, ""},
		{"read", result{"path": "t/BMW"}, "BMW is text"},
		{"read", result{"path": "t/long"}, numbers(1, 2000) + "\n[Showing lines 1-2000 of 2500. Use offset=2001 to continue.]"},
		{"read", result{"path": "t/long", "offset": 7, "limit": 2}, "7\n8\n\n[2492 more lines in file. Use offset=9 to continue.]"},
		{"read", result{"path": "t/long", "offset": 2501}, "!Offset 2501 is beyond end of file (2500 lines total)"},
		{"read", result{"path": "t/wide"}, strings.Repeat("é", 14_999) + "\n\n[Showing lines 1-1 of 3 (50.0KB limit). Use offset=2 to continue.]"},
		{"read", result{"path": "t/huge"}, "[Line 1 exceeds 50.0KB limit. Use bash: sed -n '1p' t/huge | head -c 51200]"},
		{"read", result{"path": "/dev/zero"}, "!/dev/zero: not a regular file"},
		{"find", result{"path": "t", "pattern": "*.go"}, "B.go\nsrc/a.go"},
		{"find", result{"path": "t", "pattern": "src/-it*"}, "src/" + hostile},
		{"find", result{"path": "t", "pattern": "~/t/src/*.go"}, "src/a.go"},
		{"find", result{"path": "t", "pattern": "ignored"}, "No files found matching pattern"},
		{"grep", result{"path": "t", "pattern": "ne+dle", "context": 1}, "B.go-1- one\nB.go:2: needle\nB.go-3- three\nsrc/" + hostile + ":1: hostile needle"},
		{"grep", result{"path": "t", "pattern": "needle a.", "ignoreCase": true, "literal": true, "glob": "*.go"}, "src/a.go:1: NEEDLE a.b"},
		{"grep", result{"path": "t/long", "pattern": "0$", "limit": 1, "context": 1}, "long-9- 9\nlong:10: 10\nlong-11- 11\n\n[1 matches limit reached. Use limit=2 for more, or refine pattern]"},
		{"grep", result{"path": "t/huge", "pattern": "y"}, "huge:1: " + strings.Repeat("y", 500) + "... [truncated]\n\n[Some lines truncated to 500 chars. Use read tool to see full lines]"},
		{"grep", result{"path": "t", "pattern": "--files $(touch pwned)", "literal": true}, "No matches found"},
		{"write", result{"path": "-new/deep/" + hostile, "content": hostile}, "Successfully wrote to -new/deep/" + hostile},
		{"edit", result{"path": "-new/deep/" + hostile, "edits": edits("it's", "it is", "ā", "a")}, "Successfully replaced 2 block(s) in -new/deep/" + hostile + "."},
		{"edit", result{"path": "t/crlf", "edits": edits("1\nb = \"two\" - café", "0\nb = 2", "c = 3", "c = 4\nd = 5")}, "Successfully replaced 2 block(s) in t/crlf."},
		{"edit", result{"path": "t/B.go", "edits": edits("one", "1", "e", "E")}, "!Found 6 occurrences of edits[1] in t/B.go. Each oldText must be unique. Please provide more context to make it unique."},
		{"edit", result{"path": "t/long", "edits": edits("\n111\n", "\n}\n}\n}\n")}, "Successfully replaced 1 block(s) in t/long."},
		{"edit", result{"path": "t/long", "edits": edits("}\n}", "")}, "!Found 2 occurrences of edits[0] in t/long. Each oldText must be unique. Please provide more context to make it unique."},
		{"edit", result{"path": "t/B.go", "edits": edits("need", "", "edle", "")}, "!edits[0] and edits[1] overlap in t/B.go. Merge them into one edit or target disjoint regions."},
		{"edit", result{"path": "t/B.go", "edits": edits("one", "one")}, "!No changes made to t/B.go. The replacement produced identical content."},
		{"edit", result{"path": "t/B.go", "edits": edits("one", "1", " ", "")}, "!Could not find edits[1] in t/B.go. The oldText must match exactly including all whitespace and newlines."},
		{"bash", result{"command": "cat B.go; echo oops >&2; cat; exit 3", "cwd": "t"}, "!one\nneedle\nthree\noops\n\n\nCommand exited with code 3"},
		{"bash", result{"command": "cd t"}, "(no output)"},
		{"bash", result{"command": "ls"}, "-new\nt\n"},
		{"bash", result{"command": "sleep 600", "timeout": 0.3}, "!Command timed out after 0.3 seconds"},
	} {
		p.equal(encode(step.args), c.text(step.tool, step.args), step.want)
		step.args["host"] = "local"
		p.equal(encode(step.args), c.text(step.tool, step.args), step.want)
	}
	p.equal("the loose edit", p.remote("t/crlf"), "\ufeffa = 0\r\nb = 2\r\nc = 4\r\nd = 5\xe9\r\n")
	p.contains(c.text("grep", result{"pattern": "(", "path": "t"}), "!", "regex")
	p.contains(p.must("log"), "sid=mcp host=web :: [bash] cd t\n", "sid=mcp host=web :: [edit] "+p.far.Home+"/t/crlf\n")

	listed, err := c.session.ListTools(t.Context(), nil)
	p.check(err)
	for _, tool := range listed.Tools {
		p.equal(tool.Name+" only looks", tool.Annotations.ReadOnlyHint, !slices.Contains([]string{"bash", "write", "edit"}, tool.Name))
	}
}

func TestSearchesAreExactOrSayWhyNot(t *testing.T) {
	p := newPair(t)
	const root = "[A]{b}*\\\n/src"
	late := "needle\n" + numbers(1, 50_000) + "\x00needle\n"
	for name, text := range map[string]string{"top.go": "", "src/A.go": "", "lib/src/b.go": "", "bin/a": late, "bin/b": late, "bin/c": "needle"} {
		p.far.WriteFile(root+"/"+name, text)
	}
	p.check(os.Symlink(root, p.far.Home+"/link"))
	c := p.connect("--ssh-host", "web")
	for pattern, want := range map[string]string{"src/a*.go": "src/A.go", "src/**/*.go": "src/A.go", "**/src/*.go": "lib/src/b.go\nsrc/A.go"} {
		p.equal(pattern, c.text("find", result{"path": "link", "pattern": pattern}), want)
	}
	p.equal("binary files", c.text("grep", result{"path": "link/bin", "pattern": "needle"}),
		"a:1: needle\nb:1: needle\nc:1: needle\n\n[Some files were searched only up to a NUL byte. Give one as path to search all of it]")
	p.equal("one of them", c.text("grep", result{"path": "link/bin/a", "pattern": "needle"}), "a:1: needle\na:50002: \x00needle")
	p.equal("a device", c.text("grep", result{"path": "/dev/null", "pattern": "x"}), "!/dev/null: not a regular file")
	p.far.WriteFile("link/bin/.ignore", "[") // root can read any file, but rg complains of this too
	p.contains(c.text("grep", result{"path": "link/bin", "pattern": "needle"}), "c:1: needle", "[Results may be incomplete: ")
}

func TestACancelledSearchDies(t *testing.T) {
	p := newPair(t)
	p.ssh.SetLogin("PATH="+filepath.Dir(p.far.WriteFile(".slow/rg", "#!/bin/sh\nexec sleep 607\n"))+":$PATH", "/bin/sh")
	p.far.WriteFile(".slow/fd", "#!/bin/sh\nexec sleep 607\n")
	c := p.connect("--ssh-host", "web")
	for _, tool := range []string{"grep", "find"} {
		ctx, cancel := context.WithCancel(t.Context())
		go c.call(ctx, tool, result{"pattern": "x"})
		p.await(tool+" to start", func() bool { return len(p.far.Processes("607")) > 0 })
		cancel()
		p.await(tool+" to die", func() bool { return len(p.far.Processes("607")) == 0 })
	}
}

func TestANewFileGetsTheNameItWasGiven(t *testing.T) {
	p := newPair(t)
	p.far.Dir("@types")
	p.far.Dir("src")
	p.far.Dir("lib")
	p.far.WriteFile("types/a", "another")
	c := p.connect("--ssh-host", "web")
	for path, want := range map[string]string{"@types/a": "@types/a", "@scope/a": "@scope/a", "src/a\u3000b": "src/a\u3000b", "./@lib/a": "@lib/a"} {
		c.text("write", result{"path": path, "content": path})
		p.equal(path, p.remote(want), path)
	}
	p.contains(c.text("write", result{"path": "@src/a", "content": ""}), "!", "may mean src/a or ./@src/a")
	p.contains(c.text("write", result{"path": "src/new/", "content": ""}), "!", "names a directory")
}

func TestHostsAndSettings(t *testing.T) {
	p := newPair(t)
	p.far.WriteFile("work/a b", "there")
	p.near.WriteFile("a b", "here")
	p.near.Setenv("PI_SSH_HOST", "nowhere")
	p.near.Setenv("PI_SSH_CWD", p.far.Home+"/work")
	c := p.connect("--ssh-host=far")
	for host, want := range map[string]string{"": "there", "web": "there", "@web": "there", "local": "here"} {
		p.equal("on "+host, c.text("read", result{"host": host, "path": "a\u00a0b"}), want)
	}
	p.far.WriteFile("work/Capture d’e\u0301cran 9.30\u202fAM.txt", "a screenshot")
	p.equal("as macOS spells it", c.text("read", result{"path": "Capture d'écran 9.30 AM.txt"}), "a screenshot")
	p.far.WriteFile("work/bob's/9.30\u202fpm.txt", "old")
	p.contains(c.text("edit", result{"path": "bob's/9.30 pm.txt", "edits": edits("old", "new")}), "Successfully")
	p.contains(c.text("read", result{"path": "it's not"}), "!", "it's not: No such file")
	p.contains(c.text("write", result{"path": "file://" + p.far.Home + "/work/a#1", "content": "x"}), "give a plain path")
	p.equal("a URL", c.text("read", result{"path": "file://" + p.far.Home + "/work/a%20b"}), "there")
	for _, host := range []string{"-oProxyCommand=id", "far:22", "a b", "$(id)", "@far"} {
		p.contains(c.text("bash", result{"host": host, "command": "touch ran"}), "!", "is not a host")
	}
	p.contains(c.text("bash", result{"command": "touch ran", "cwd": "missing"}), "!", "missing")
	for _, flag := range []string{"--ssh-host=", "--ssh-host=-x", "--ssh-cwd=relative", "--ssh-connect-timeout=0", "--other"} {
		p.exits(p.shunt("mcp", flag), 2, "shunt: ")
	}

	stranger := rig.New(t).SSH(t)
	stranger.Introduce(p.near, "stranger")
	p.near.WriteFile(".ssh/config", "Host stranger\nUserKnownHostsFile "+p.near.Home+"/.known\n"+read(p.near.Home+"/.ssh/config"))
	p.contains(c.text("write", result{"host": "stranger", "path": "ran", "content": ""}), "!", "Host key verification failed")
	p.equal("made here", names(p.near.Home), []string{"a b"})
}

func TestToolsOnEachRemote(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		c := p.connect("--ssh-host", "web")
		c.text("write", result{"path": "d/f", "content": "one\ntwo"})
		c.text("edit", result{"path": "d/f", "edits": edits("two", "2")})
		p.equal("results", c.text("read", result{"path": "d/f", "offset": 2})+c.text("ls", result{"path": "d"}), "2f")
		if strings.HasSuffix(p.t.Name(), "/busybox") {
			p.contains(c.text("grep", result{"pattern": "x"})+c.text("find", result{"pattern": "x"}), "!rg is not installed", "apt install fd-find")
		} else {
			p.equal("searches", c.text("grep", result{"path": "d", "pattern": "2"})+c.text("find", result{"pattern": "d/*"}), "f:2: 2d/f")
		}
	})
}

func TestImagesAndLargeFiles(t *testing.T) {
	p := newPair(t)
	c := p.connect("--ssh-host", "web")
	for width, want := range map[int]string{30: "png 30", 4000: "jpeg 2000"} {
		var encoded bytes.Buffer
		p.check(png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, 20))))
		p.far.WriteFile("picture", encoded.String())
		shown := c.call(t.Context(), "read", result{"path": "picture"}).Content[1].(*mcp.ImageContent)
		about, format, err := image.DecodeConfig(bytes.NewReader(shown.Data))
		p.check(err)
		p.equal("the image", []string{fmt.Sprint(format, " ", about.Width), shown.MIMEType}, []string{want, "image/" + format})
		p.far.WriteFile("picture", encoded.String()[:50])
		p.contains(c.text("read", result{"path": "picture"}), "damaged image")
	}
	p.must("run", "@web", "seq 9000000 >big")
	before := p.ssh.Received()
	p.equal("a page", c.text("read", result{"path": "big", "offset": 8999999}), "8999999\n9000000\n")
	p.equal("under 100 KB moved", p.ssh.Received()-before < 100_000, true)

	output := c.text("bash", result{"command": "seq 100000"})
	saved := regexp.MustCompile(`^(?s)(.*\n)\n\[Showing lines 98001-100000 of 100000. Full output: (.*)\]$`).FindStringSubmatch(output)
	p.equal("the end, and the whole", saved != nil && saved[1] == numbers(98001, 100000) && read(saved[2]) == numbers(1, 100000), true)
}

func TestProgressAndCancellation(t *testing.T) {
	p := newPair(t)
	c := p.connect("--ssh-host", "web")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go c.call(ctx, "bash", result{"command": "echo begun; sleep 605"})
	p.await("progress", func() bool { return c.progress.Load() != nil && *c.progress.Load() == "begun\n" })
	cancel()
	p.await("it to die", func() bool { return len(p.far.Processes("605")) == 0 })

	// A write that has started is seen through, before the next one.
	p.ssh.SetRoundTrip(100 * time.Millisecond)
	ctx, cancel = context.WithCancel(t.Context())
	defer cancel()
	content := numbers(1, 1_500_000)
	go c.call(ctx, "write", result{"path": "d/f", "content": content})
	p.await("the upload", func() bool { return len(names(p.far.Home+"/d")) > 0 })
	cancel()
	p.check(os.Symlink("d/f", p.far.Home+"/link"))
	c.text("write", result{"path": "link", "content": "last"})
	p.equal("the directory", []any{names(p.far.Home + "/d"), p.remote("d/f")}, []any{[]string{"f"}, "last"})
}

func TestFiftyEditsThroughDifferentLinks(t *testing.T) {
	for _, hardLinks := range []bool{false, true} {
		t.Run(fmt.Sprint("hard links ", hardLinks), func(t *testing.T) {
			p := newPair(t)
			var before, after string
			paths := []string{p.far.WriteFile("a/f", ""), "b/symlink", "linked/f"}
			p.check(os.Symlink("../a/f", p.far.Dir("b")+"/symlink"))
			p.check(os.Symlink("a", p.far.Home+"/linked"))
			if hardLinks {
				paths = append(paths, "b/hard")
				p.check(os.Link(paths[0], p.far.Home+"/b/hard"))
			}
			for i := range 50 {
				before, after = fmt.Sprintf("%s<%d>\n", before, i), fmt.Sprintf("%s[[%d]]\n", after, i)
			}
			p.far.WriteFile("a/f", before)
			c := p.connect("--ssh-host", "web")
			var all sync.WaitGroup
			for i := range 50 {
				all.Go(func() {
					args := result{"path": paths[i%len(paths)], "edits": edits(fmt.Sprintf("<%d>", i), fmt.Sprintf("[[%d]]", i))}
					if said := c.text("edit", args); said[0] == '!' {
						t.Error(said)
					}
				})
			}
			all.Wait()
			p.equal("under both names", p.remote("a/f")+p.remote(paths[len(paths)-1]), after+after)
		})
	}
}

func TestCallsSentTogetherKeepTheirOrder(t *testing.T) {
	p := newPair(t)
	server, err := (&mcp.CommandTransport{Command: p.near.Command("shunt", "mcp", "--ssh-host", "web")}).Connect(t.Context())
	p.check(err)
	defer server.Close()
	sent := 0
	send := func(method string, params result) {
		sent++
		encoded, err := json.Marshal(result{"jsonrpc": "2.0", "id": sent, "method": method, "params": params})
		p.check(err)
		message, err := jsonrpc.DecodeMessage(encoded)
		p.check(err)
		p.check(server.Write(t.Context(), message))
	}
	send("initialize", result{"protocolVersion": "2025-06-18", "capabilities": result{}, "clientInfo": result{"name": "test"}})
	send("tools/call", result{"name": "write", "arguments": result{"path": "f"}}) // refused, and in nobody's way
	send("tools/call", result{"name": "write", "arguments": result{"path": p.far.Home + "/f", "host": "@web", "content": "0"}})
	for n := range 10 {
		send("tools/call", result{"name": "edit", "arguments": result{"path": "f", "edits": edits(fmt.Sprint(n), fmt.Sprint(n+1))}})
	}
	send("tools/call", result{"name": "read", "arguments": result{"path": "f"}})
	for range sent {
		message, err := server.Read(t.Context())
		p.check(err)
		if reply := message.(*jsonrpc.Response); reply.ID.Raw() == int64(sent) {
			p.contains(string(reply.Result), `"text":"10"`)
		}
	}
	p.equal("the file", p.remote("f"), "10")
}

func TestShuntWithoutItsServerSaysSo(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	output, err := w.Command("sh", "-c", `cp "$0" shunt && ./shunt mcp`, rig.Shunt(t)).CombinedOutput()
	if err == nil || !strings.Contains(string(output), "shunt-mcp (no such file or directory); it comes with shunt") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestAWriteThatIsCutHoldsTheFileUntilItsOutcomeIsKnown(t *testing.T) {
	p := newPair(t)
	p.far.WriteFile("d/f", "whole")
	c := p.connect("--ssh-host", "web")
	p.await("spare channels", func() bool { c.text("ls", result{}); return len(p.far.Processes("shunt-is-listening;")) >= 3 })
	p.ssh.SetLogin("exit 1", "")
	p.ssh.CutAfter(1 << 20)
	p.contains(c.text("write", result{"path": "d/f", "content": numbers(1, 500_000)}), "!", "not known whether the write landed")
	p.equal("the file", p.remote("d/f"), "whole")

	// A login that can read, but cannot make sure that the first write is over.
	p.ssh.SetLogin("PATH="+filepath.Dir(p.far.WriteFile(".broken/rm", "#!/bin/sh\n[ ! -e ~/.broken/on ] && exec /bin/rm \"$@\"\n"))+":$PATH", "/bin/sh")
	p.far.WriteFile(".broken/on", "")
	p.await("a read", func() bool { return c.text("read", result{"path": "d/f"}) == "whole" })
	p.contains(c.text("edit", result{"path": "d/f", "edits": edits("whole", "early")}), "!nothing was written: an earlier write")
	p.check(os.Remove(p.far.Home + "/.broken/on"))
	p.contains(c.text("edit", result{"path": "d/f", "edits": edits("whole", "edited")}), "Successfully")
	p.equal("the directory", []any{names(p.far.Home + "/d"), p.remote("d/f")}, []any{[]string{"f"}, "edited"})
}

func TestAWriteWhoseReplyIsLostIsLookedUp(t *testing.T) {
	for meanwhile, want := range map[string]string{"new": "the write had landed", "another's": "the file has changed"} {
		t.Run(meanwhile, func(t *testing.T) {
			p := newPair(t)
			// The rename is done, and then holds the reply back.
			slow := p.far.WriteFile(".slow/mv", "#!/bin/sh\n/bin/mv \"$@\"; exec sleep 606\n")
			p.ssh.SetLogin("PATH="+filepath.Dir(slow)+":$PATH", "/bin/sh")
			p.far.WriteFile("d/f", "old")
			c, said := p.connect("--ssh-host", "web"), make(chan string)
			go func() { said <- c.text("edit", result{"path": "d/f", "edits": edits("old", "new")}) }()
			p.await("the rename", func() bool { return len(p.far.Processes("606")) > 0 })
			p.far.WriteFile("d/f", meanwhile)
			p.ssh.Cut()
			for _, pid := range p.far.Processes("606") {
				p.check(syscall.Kill(pid, syscall.SIGKILL))
			}
			p.contains(<-said, want)
		})
	}
}
