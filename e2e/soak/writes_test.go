package soak

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shed-ext-rc/e2e/rig"
)

// A write is one kind that the product makes.
type write struct {
	name string
	// file holds old beforehand, or if that is empty does not exist.
	file, old string
	// act makes the write, and says whether its caller was told that all went well.
	act func(*disk) (told bool)
	// whole tests the file's new text.
	whole func(text string) bool
}

// long takes three pages of 4 KiB, so that a disk can fill up midway.
var long = strings.Repeat("the user's own words ", 400)

func is(want string) func(string) bool { return func(text string) bool { return text == want } }

func jsonWith(parts ...string) func(string) bool {
	return func(text string) bool {
		return json.Valid([]byte(text)) && strings.Contains(text, parts[0]) && strings.Contains(text, parts[len(parts)-1])
	}
}

// create makes a session, which it then kills.
func (d *disk) create(stdin string, flags ...string) rig.Result {
	defer d.Must("kill", "a")
	return d.run(stdin, append([]string{rig.Binary(d.t), "create", "--slug", "a"}, flags...)...)
}

func preseeds(kind string) func(*disk) bool {
	return func(d *disk) bool {
		result := d.create("", "--kind", kind, "--workdir", "/") // home would get no trust key
		d.succeeded(result)                                      // a session is of use without
		return !strings.Contains(result.Stderr, "could not prepare")
	}
}

var sessionWrites = []write{
	{"claude.json", ".claude.json", `{"mine": "` + long + `"}`, preseeds("claude-rc"), jsonWith(long, "hasTrustDialogAccepted")},
	{"hooks.json", ".cursor/hooks.json", `{"mine": "` + long + `"}`, preseeds("cursor"), jsonWith(long, "cursor-hook.sh")},
	{"undelivered", "saved", "", func(d *disk) bool {
		result := d.create(long, "--kind", "codex", "--prompt-stdin")
		d.require(result.Code == 1, "the kickoff did not fail: %+v", result)
		// Its name is the session's id.
		saved, _ := filepath.Glob(d.path(".shed-rc-hub/undelivered/*"))
		for _, path := range saved {
			d.check(os.Rename(path, d.path("saved")))
		}
		return !strings.Contains(result.Stderr, "could not be saved")
	}, is(long + "\n")},
	{"plan", ".shed-plans/plan-a.md", "an earlier plan", func(d *disk) bool {
		return !strings.Contains(d.create(long, "--kind", "codex", "--plan-stdin").Stderr, "saving the plan")
	}, is(long)},
	{"token", ".shed-rc-hub/gateway.token", "", func(d *disk) bool {
		// It is ended once it has printed its URL.
		script := `{ "$0" gateway --listen "$1" & echo $!; } | { read -r a; read -r b; case $a in http*) kill "$b";; *) test -n "$b" && kill "$a";; esac; }`
		return d.run("", "sh", "-c", script, rig.Binary(d.t), rig.FreeAddr(d.t)).Code == 0
	}, regexp.MustCompile(`^\w{26}\n$`).MatchString},
}

const (
	hosts    = "# the user's\n[hosts]\nweb = \"far\"\n"
	copied   = ".config/shunt/checkouts/web/file"
	manifest = ".config/shunt/checkouts/manifest.json"
)

func checksOut(d *disk) bool { return d.run("", "shunt", "checkout", "@web", "file").Code == 0 }

func edits(d *disk) bool {
	return d.run("", "shunt", "edit", "@web", d.path("remote"), "short", long).Code == 0
}

var shuntWrites = []write{
	{"shunt.toml", ".config/shunt/shunt.toml", hosts, func(d *disk) bool {
		return d.run("", "shunt", "install", "far", "--alias", "other").Code == 0
	}, is(hosts + "other = \"far\"\n")},
	{"checkout", copied, "", func(d *disk) bool { d.put(manifest, ""); return checksOut(d) }, is(long)},
	{"manifest", manifest, `{"/other": {"host": "web", "remote": "` + long + `"}}`, checksOut, jsonWith(long, copied)},
	{"routing", ".config/shunt/target.s", "earlier", func(d *disk) bool {
		call := `{"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "@web"}}`
		return !strings.Contains(d.succeeded(d.run(call, "shunt", "hook")), "NOT switched")
	}, is("web")},
	{"audit", ".config/shunt/audit.log", "2020-01-01T00:00:00 earlier\n", func(d *disk) bool {
		d.succeeded(d.run("", "shunt", "run", "@web", `: "`+long+`"`))
		return strings.Contains(read(d.path(".config/shunt/audit.log")), long) // it never stands in a command's way
	}, regexp.MustCompile(`^.* earlier\n(\S+ sid=\S* host=web :: [^"]*"[^":]*"\n)+$`).MatchString},
	{"edit", "remote", "a short file", edits, is("a " + long + " file")},
	{"edit of a hard link", "remote", "a short file", func(d *disk) bool {
		d.put("link", "")
		d.check(os.Link(d.path("remote"), d.path("link")))
		defer func() { d.require(read(d.path("link")) == read(d.path("remote")), "the two names have parted") }()
		return edits(d)
	}, is("a " + long + " file")},
}

// newDisk gives a new world an empty home on the disk.
func newDisk(t *testing.T) *disk {
	d := &disk{world: newWorld(t)}
	d.home = filepath.Join(cmp.Or(os.Getenv(diskVar), d.Home), "small")
	d.check(os.RemoveAll(d.home))
	d.check(os.Mkdir(d.home, 0o700))
	d.Setenv("HOME", d.home)
	d.Setenv("XDG_RUNTIME_DIR", d.Dir("run"))
	return d
}

// try makes a write with more and more room, so that the disk fills at each of its steps.
func (d *disk) try(w write) {
	for pages := 0; ; pages += sized(2, 1) {
		d.put(w.file, w.old)
		free := d.fill(pages)
		told := w.act(d)
		free()
		text := read(d.path(w.file))
		d.require(w.whole(text) || !told && text == w.old, "%s with %d pages free: told of success: %v; the file has %d bytes: %.80q", w.name, pages, told, len(text), text)
		if d.checkTidy(); told {
			d.require(pages > 0, "%s met no full disk", w.name)
			return
		}
		d.require(pages < 20, "%s never succeeds", w.name)
		if pages == 0 || *full {
			d.require(w.act(d) && w.whole(read(d.path(w.file))), "%s does not work once there is room again: %.200q", w.name, read(d.path(w.file)))
		}
	}
}

// These share the one disk, and so take turns.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	t.Logf("the tmpfs, without which file sizes are limited: %q", os.Getenv(diskVar))
	t.Run("sessions", func(t *testing.T) {
		d := newDisk(t)
		d.Setenv("SHED_RC_NO_HUB", "1")
		for _, name := range []string{"claude", "cursor-agent", "codex"} {
			d.Install(name, d.WriteFile("failing", "#!/bin/sh\nexit 1\n"))
		}
		for _, w := range sessionWrites {
			d.try(w)
		}
	})
	t.Run("shunt", func(t *testing.T) {
		d := newDisk(t)
		far, ssh := d.withShunt()
		d.ssh = ssh
		far.WriteFile("file", long)
		for _, w := range shuntWrites {
			d.put(".config/shunt/shunt.toml", hosts)
			d.try(w)
		}
	})
	t.Run("hub log", func(t *testing.T) {
		d := newDisk(t)
		d.Tmux("new-session", "-d", "-s", "own") // the server is not under test
		free := d.fill(0)
		d.succeeded(d.run("", rig.Binary(t), "create", "--kind", "shell", "--slug", "a", "--wait"))
		d.require(d.Must("send", "a", "echo $((6*7))", "--wait") == "42\n", "the hub does not work without its log")
		free()
		d.Must("serve", "--stop")
		d.Must("status")
		d.require(strings.Contains(read(d.path(".shed-rc-hub/hub.log")), "is listening"), "the log is not written once there is room again")
	})
}
