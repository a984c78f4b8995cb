package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shed-ext-rc/internal/shunt/channel"
)

func dirWith(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

const sample = "key = '/k'\n\n[hosts]\na = 'x' # first\nb = { target = 'y', key = '/l', control_master = false }\n\n# fuse\n[audit]\ntrim_at_mb = 0.5\ndrop_months = 'two'\n"

func TestLoad(t *testing.T) {
	for _, text := range []string{sample, bom + strings.ReplaceAll(sample, "\n", "\r\n")} {
		c, err := Load(dirWith(t, text))
		if err != nil || c.Hosts["a"] != (channel.Target{Destination: "x", Key: "/k"}) ||
			c.Hosts["b"] != (channel.Target{Destination: "y", Key: "/l", NoControlMaster: true}) || c.TrimAtMB != 0.5 || c.DropMonths != 2 {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestABrokenFileNamesTheLine(t *testing.T) {
	for _, third := range []string{"b = y", "a = 'y'", "b = { key = 'k' }", "b = 1", "b = '-oProxyCommand=id'", "[hosts.b]", "b = \"\xe9\""} {
		if c, err := Load(dirWith(t, "[hosts]\na = 'x'\n"+third)); err == nil || !strings.Contains(err.Error(), "line 3") || len(c.Hosts) > 0 {
			t.Errorf("%s: got %v", third, err)
		}
	}
}

func TestRegisterKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ before, alias, after string }{
		{sample, "a", strings.Replace(sample, "'x'", `"new"`, 1)},
		{sample, "c.d", strings.Replace(sample, "}\n", "}\n\"c.d\" = \"new\"\n", 1)},
		{bom + "[hosts]\r\n'a' = {target='x', key='#'}  # why", "a", bom + "[hosts]\r\na = \"new\"  # why\r\n"},
		{"# only this", "a", "# only this\n\n[hosts]\na = \"new\"\n"},
		{"[hosts.a]\ntarget = 'x'\n", "a", ""},
	} {
		dir := dirWith(t, c.before)
		_, err := Register(t.Context(), dir, c.alias, "new", "")
		got, _ := os.ReadFile(filepath.Join(dir, fileName))
		if string(got) != cmp.Or(c.after, c.before) || (err != nil) != (c.after == "") {
			t.Errorf("got %q, %v; want %q", got, err, c.after)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add(sample)
	f.Add("a ssh x key=k\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(*Config, string) error{(*Config).parse, (*Config).parseLegacy} {
			c := &Config{Hosts: map[string]channel.Target{}}
			_ = parse(c, withEntry(text, "a", "a = 'b'"))
			for _, host := range c.Hosts {
				if host.Destination == "" || host.Destination[0] == '-' {
					t.Errorf("accepted %q", host.Destination)
				}
			}
		}
	})
}
