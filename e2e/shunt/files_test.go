package shunt

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
)

type result = map[string]any

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func (p *pair) edit(code int, file string, request result) result {
	p.t.Helper()
	return rig.Decode[result](p.near, p.exits(p.near.Exec(encode(request), "shunt", "edit", "@web", file, "--stdin"), code, "").Stdout)
}

func TestReadAndEdit(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		const before, after = "caf\xe9\r\none\r\ntwo\r\n\x00end", "caf\xe9\r\n1\r\n2\r\n\x00end"
		path := p.far.WriteFile(hostile, before)
		p.check(os.Chmod(path, 0o640))
		p.check(os.Symlink(hostile, p.far.Home+"/link"))
		p.equal("a range", p.must("read", "@web", hostile, "1:2"), "     1\tcaf\xe9\r\n     2\tone\r\n")
		p.contains(p.must("read", "@web", "~/link"), "     3\ttwo\r\n")
		p.exits(p.shunt("read", "@web", "missing", "1:2"), 1, "No such file")
		p.exits(p.shunt("read", "@web", "link", "1;id:2"), 2, "START:END")

		request := result{"old": "one\ntwo", "new": "1\n2", "base_sha": sum(before), "dry_run": true}
		want := result{
			"status": "ok", "resolved_path": path, "count": 1.0, "normalized": true, "new_sha": sum(after), "dry_run": true,
			"diff": "--- " + path + "\n+++ " + path + " (edited)\n@@ -1,4 +1,4 @@\n caf\ufffd\r\n-one\r\n-two\r\n+1\r\n+2\r\n \x00end\n\\ No newline at end of file\n",
		}
		p.equal("a preview", p.edit(0, "link", request), want)
		p.equal("after it", p.remote(hostile), before)
		delete(want, "dry_run")
		request["dry_run"], want["verified"] = false, true
		p.equal("the edit", p.edit(0, "link", request), want)
		p.equal("after it", p.remote(hostile), after)
		info, err := os.Stat(path)
		p.check(err)
		p.equal("its mode", info.Mode(), os.FileMode(0o640))

		p.equal("again", p.edit(1, "link", request)["current_sha"], sum(after))
		p.exits(p.shunt("edit", "@web", hostile, "absent", "x"), 1, `"not_found"`)
		p.exits(p.shunt("edit", "@web", hostile, "\r", ""), 1, `"ambiguous"`)
		p.exits(p.shunt("edit", "@web", hostile, "end", "--dry-run"), 2, "OLD and NEW")
		p.must("edit", "@web", hostile, "\r", "--flag", "--expected", "3")
		p.equal("text that looks like an option", strings.Count(p.remote("link"), "--flag"), 3)
		for _, text := range []string{"\xe9", `\ud83d`} {
			p.exits(p.near.Exec(`{"old":"end","new":"`+text+`"}`, "shunt", "edit", "@web", "link", "--stdin"), 1, "not UTF-8")
		}
		for _, bad := range []result{{"old": "", "new": "x"}, {"old": "a"}, {"old": 1, "new": "x"}, {"old": "a", "new": "b", "expected": "1"}, {"old": "end", "new": "b", "dryRun": true}} {
			p.equal("a bad request", p.edit(1, "link", bad)["status"], "error")
		}
		p.exits(p.shunt("edit", "@web", ".", "a", "b"), 1, "not a regular file")
		p.equal("files", names(p.far.Home), []string{hostile, "link"})
	})
}

func TestHardLinksStayJoined(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		p.check(os.Link(p.far.WriteFile("f", "one two"), p.far.Home+"/g"))
		p.must("edit", "@web", "f", "one", "eleven")
		p.equal("grown", p.remote("g"), "eleven two")
		p.must("edit", "@web", "g", "eleven ", "")
		p.equal("shrunk", p.remote("f"), "two")
	})
}

func TestALargeEditMovesLittle(t *testing.T) {
	p := newPair(t)
	var lines strings.Builder
	for i := range 500_000 {
		fmt.Fprintf(&lines, "line %d of a rather large and dull file\n", i)
	}
	p.far.WriteFile("big", lines.String())
	edited := p.edit(0, "big", result{"old": "file\nline 250000 ", "new": "FILE\n", "base_sha": sum(lines.String())})
	want := strings.Replace(lines.String(), "file\nline 250000 ", "FILE\n", 1)
	p.equal("hashes", []any{sum(p.remote("big")), edited["new_sha"]}, []any{sum(want), sum(want)})
	p.contains(edited["diff"].(string), "@@ -249997,8 +249997,8 @@\n line 249996 ")
	p.equal("under 100 KB moved", p.ssh.Received() < 100_000, true)
}

func TestEditsAtOnceLoseNothing(t *testing.T) {
	p := newPair(t)
	p.far.WriteFile("f", "a b c d e f g h")
	p.warm()
	var cmds []*exec.Cmd
	for letter := range strings.FieldsSeq("a b c d e f g h") {
		cmd, _ := p.start("edit", "@web", "f", letter, strings.ToUpper(letter))
		cmds = append(cmds, cmd)
	}
	for _, cmd := range cmds {
		p.check(cmd.Wait())
	}
	p.equal("the file", p.remote("f"), "A B C D E F G H")
}

func TestCheckoutAndCommit(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		p.equal("at first", p.must("checkout", "--list")+p.must("commit"), "(no checkouts)\n(no checkouts)\n")
		remote := p.far.WriteFile("etc/app.conf", "caf\xe9\r\n")
		local := p.near.Home + "/.config/shunt/checkouts/web" + remote
		p.equal("its path", p.must("checkout", "@web", remote), local+"\n")
		p.contains(p.must("checkout", "--list"), local, "  @web:"+remote+"  sha="+sum("caf\xe9\r\n")[:12]+"\n")
		p.exits(p.shunt("checkout", "@web", "/../../x"), 2, "..")
		p.exits(p.shunt("checkout", "@web", "/missing"), 1, "No such file")

		p.near.WriteFile(local, "mine\xff")
		p.exits(p.shunt("checkout", "@web", remote), 2, "--force")
		p.equal("commit", p.must("commit"), fmt.Sprintf("ok  %s  (%.12s -> %.12s)\n", local, sum("caf\xe9\r\n"), sum("mine\xff")))
		p.equal("there", read(remote), "mine\xff")

		p.far.WriteFile(remote, "theirs")
		p.near.WriteFile(local, "")
		p.exits(p.shunt("commit", local), 1, "CONFLICT "+local+" - ")
		p.equal("both", read(remote)+read(local), "theirs")
		p.must("checkout", "@web", remote, "--force")
		p.near.WriteFile(local, "")
		p.must("commit")
		p.equal("emptied", read(remote), "")

		p.near.WriteFile(local, "kept")
		p.must("commit", "--abandon", local)
		p.exits(p.shunt("checkout", "--abandon", local), 1, "not checked out")
		p.exits(p.shunt("commit", local), 2, "not checked out")
		p.exits(p.shunt("checkout", "@web", remote), 2, "not tracked")
		p.equal("the copy", read(local), "kept")
	})
}

func TestTheOriginalsManifest(t *testing.T) {
	p := newPair(t)
	remote, local := p.far.WriteFile("f", "old"), p.near.WriteFile("z", "new")
	const manifest = ".config/shunt/checkouts/manifest.json"
	p.near.WriteFile(manifest, "\ufeff"+encode(result{
		p.near.Home + "/a": result{"host": "renamed", "remote": "/a", "base_sha": "0"},
		local:              result{"host": "web", "remote": remote, "base_sha": sum("old")},
	})+"\r\n")
	p.contains(p.exits(p.shunt("commit"), 1, "SKIP "+p.near.Home+"/a - unknown host").Stdout, "\nok  "+local)
	p.equal("there", read(remote), "new")
	p.near.WriteFile(manifest, "[]")
	p.exits(p.shunt("checkout", "@web", remote), 2, "manifest.json")
}

func TestSizeLimit(t *testing.T) {
	p := newPair(t)
	remote := p.far.WriteFile("f", "small")
	local := strings.TrimSpace(p.must("checkout", "@web", remote))
	most := noise(64 << 20)
	p.near.WriteFile(local, most)
	p.must("commit")
	p.equal("64 MiB", read(remote) == most, true)
	p.near.WriteFile(local, most+"x")
	p.exits(p.shunt("commit"), 1, "over the limit")
	p.far.WriteFile(remote, most+"x")
	received := p.ssh.Received()
	p.exits(p.shunt("checkout", "@web", remote, "--force"), 1, "shunt cp")
	p.equal("refused before it moved", p.ssh.Received()-received < 100_000, true)
}

func TestAFailedWriteLosesNothing(t *testing.T) {
	p := newPair(t)
	remote := p.far.WriteFile("dir/f", "whole")
	local, edits := strings.TrimSpace(p.must("checkout", "@web", remote)), "\ntouch pwned\n"+noise(4<<20)+"\ntouch pwned\n"
	p.near.WriteFile(local, edits)
	intact := func() {
		t.Helper()
		p.equal("both sides", read(remote) == "whole" && read(local) == edits, true)
		p.await("no litter", func() bool { return len(names(filepath.Dir(remote))) == 1 })
		p.equal("planted", names(p.far.Home), []string{"dir"})
	}
	// Later sessions find that a file can take no more, as on a full disk.
	p.ssh.SetLogin("ulimit -f 100; trap '' XFSZ", "/bin/sh")
	p.warm()
	p.ssh.CutAfter(20_000)
	p.exits(p.shunt("commit"), 1, "the connection was lost before the write landed")
	intact()
	p.contains(p.exits(p.shunt("commit"), 1, "File too large").Stdout, "the file is unchanged")
	intact()
}

func TestCopy(t *testing.T) {
	onEachRemote(t, func(p *pair) {
		data := noise(300_000)
		p.near.WriteFile("tree/sub/"+hostile, data)
		p.near.WriteFile("tree/-a:b", "#!/bin/sh\n")
		p.far.WriteFile("contents/sub/theirs", "kept")
		p.must("cp", "tree", "@web:~/whole")
		p.must("cp", "tree/", "@web:contents")
		p.must("cp", "tree/-a:b", "@web:$(touch pwned)")
		p.equal("copies", p.remote("whole/tree/sub/"+hostile)+p.remote("contents/sub/"+hostile)+p.remote("contents/sub/theirs") == data+data+"kept", true)
		p.equal("names", names(p.far.Home), []string{"$(touch pwned)", "contents", "whole"})

		p.must("cp", "@web:contents/-a:b", "-c:d")
		info, err := os.Stat(p.near.Home + "/-c:d")
		p.check(err)
		p.equal("its mode", info.Mode(), os.FileMode(0o700))
		p.equal("a missing source fails", p.shunt("cp", "@web:missing", "x").Code != 0, true)
		p.exits(p.shunt("cp", "a", "b"), 2, "@host:PATH")

		p.near.WriteFile("big", noise(4<<20))
		p.ssh.CutAfter(1 << 20)
		p.equal("a cut copy fails", p.shunt("cp", "big", "@web:contents/sub/theirs").Code != 0, true)
		p.equal("and leaves the file", p.remote("contents/sub/theirs"), "kept")
	})
}
