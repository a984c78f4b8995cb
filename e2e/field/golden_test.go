package field_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the files in testdata/golden")

// changing holds what differs from run to run, by its exact form, and what stands in for it.
var changing = map[*regexp.Regexp]string{
	regexp.MustCompile(`"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"`):           `"2000-01-01T00:00:00Z"`,
	regexp.MustCompile(`"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"`): `"00000000-0000-0000-0000-000000000000"`,
	regexp.MustCompile(`"epoch":"\w+"`):                               `"epoch":"EPOCH"`,
}

func (w world) golden(name, line string) {
	w.t.Helper()
	w.equal("lines of "+name, strings.Count(line, "\n"), 1)
	line = strings.ReplaceAll(line, w.Home, "/home/user")
	for pattern, fixed := range changing {
		line = pattern.ReplaceAllString(line, fixed)
	}
	var got bytes.Buffer
	w.check(json.Indent(&got, []byte(line), "", "  "))
	path := filepath.Join(rig.ModuleRoot(w.t), "testdata", "golden", name+".json")
	if *update {
		w.check(os.WriteFile(path, got.Bytes(), 0o644))
	}
	w.equal(name+".json, which -update rewrites", got.String(), w.read(path))
}

func TestGoldenJSON(t *testing.T) {
	w := newWorld(t, "codex")
	w.awaitVersion("codex", fakeagent.Version)
	w.golden("capabilities", w.Must("capabilities"))
	created := w.kickOff("codex", "fix", "tools", "--name", "Fix <it>", "--workdir", w.Dir("api"), "--created-by", "app/1.0", "--target", "laptop")
	w.golden("session", w.exits(created, 0).Stdout)

	w.AwaitRow("fix", "assistant/text: heard: tools")
	w.golden("page", w.Get("/v1/sessions/fix/messages").Body)
	w.golden("page-empty", w.Get("/v1/sessions/fix/messages?since=99").Body)

	w.StartSession("other", w.Home, "cat")
	var listing string
	w.await("the hub's activities to be listed", func() bool {
		listing = w.Must("list")
		sessions := rig.Decode[wire.Listing](w.World, listing).Sessions
		return sessions[0].Activity == wire.NeedsInput && sessions[1].Activity == wire.Idle
	})
	w.golden("list", listing)
}
