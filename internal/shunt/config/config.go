// Package config is the only code that knows the formats of shunt's hosts.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/sshconn"
)

// DirKey is the variable that moves all of shunt's local state.
const DirKey = "SHUNT_CONF"

const (
	fileName       = "shunt.toml"
	legacyFileName = "hosts"
	bom            = "\ufeff"
)

// ErrMissing means that there is no file in either format.
var ErrMissing = errors.New("no hosts are configured; add one with `shunt install user@host`")

// Dir returns the folder of the configuration and of all other state.
func Dir() string {
	dir, _ := filepath.Abs(expand(cmp.Or(os.Getenv(DirKey), "~/.config/shunt")))
	return dir
}

func expand(path string) string {
	if below, found := strings.CutPrefix(path, "~/"); found {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, below)
	}
	return path
}

// Config is a file as it was read.
type Config struct {
	Path  string
	Hosts map[string]channel.Target
	// Key is for hosts that name none.
	Key string
	// TrimAtMB and DropMonths bound the audit log.
	TrimAtMB, DropMonths float64
	// Skipped counts the lines of the older format that name no ssh host.
	Skipped int
}

// Load reads shunt.toml or, without one, the older format. Even with an error
// it returns a Config, which has the defaults.
func Load(dir string) (*Config, error) {
	c := &Config{Path: filepath.Join(dir, fileName), Hosts: map[string]channel.Target{}, TrimAtMB: 100, DropMonths: 2}
	parse := c.parse
	data, err := os.ReadFile(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		c.Path, parse = filepath.Join(dir, legacyFileName), c.parseLegacy
		data, err = os.ReadFile(c.Path)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return c, ErrMissing
	case err != nil:
		return c, err
	case bytes.Contains(data, []byte{0}):
		return c, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", c.Path)
	}
	return c, parse(strings.TrimPrefix(string(data), bom))
}

// Aliases are in order.
func (c *Config) Aliases() []string { return slices.Sorted(maps.Keys(c.Hosts)) }

// Host looks an alias up.
func (c *Config) Host(alias string) (channel.Target, error) {
	target, known := c.Hosts[alias]
	if !known {
		return target, fmt.Errorf("unknown host: %s (known: %s)", alias, cmp.Or(strings.Join(c.Aliases(), ", "), "none"))
	}
	return target, nil
}

func (c *Config) parse(text string) error {
	var file struct {
		Key   string
		Hosts map[string]any
		Audit any
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			return fmt.Errorf("%s, line %d: %s", c.Path, line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	c.Key = KeyPath(file.Key)
	audit, _ := file.Audit.(map[string]any)
	c.TrimAtMB, c.DropMonths = positive(audit["trim_at_mb"], c.TrimAtMB), positive(audit["drop_months"], c.DropMonths)
	for _, alias := range slices.Sorted(maps.Keys(file.Hosts)) {
		if err := c.addEntry(alias, file.Hosts[alias], file.Key); err != nil {
			clear(c.Hosts)
			return fmt.Errorf("%s, line %d: host %s: %w", c.Path, lineOf(text, alias), alias, err)
		}
	}
	return nil
}

func (c *Config) addEntry(alias string, entry any, defaultKey string) error {
	fields, isTable := entry.(map[string]any)
	if !isTable {
		fields = map[string]any{"target": entry}
	}
	destination, hasTarget := fields["target"].(string)
	key, keyIsText := fields["key"].(string)
	if !hasTarget || fields["key"] != nil && !keyIsText {
		return errors.New(`write "user@host", or { target = "user@host", key = "PATH" }`)
	}
	return c.add(alias, channel.Target{Destination: destination, Key: cmp.Or(key, defaultKey), NoControlMaster: fields["control_master"] == false})
}

func (c *Config) add(alias string, target channel.Target) error {
	target.Key = KeyPath(target.Key)
	c.Hosts[alias] = target
	return sshconn.CheckDestination(target.Destination)
}

// KeyPath makes a key's path absolute, since ssh runs in another directory.
func KeyPath(key string) string {
	if key = expand(key); key != "" && !filepath.IsAbs(key) {
		key, _ = filepath.Abs(key)
	}
	return key
}

func positive(value any, fallback float64) float64 {
	if whole, ok := value.(int64); ok {
		value = float64(whole)
	}
	if number, _ := value.(float64); number > 0 {
		return number
	}
	return fallback
}

// lineOf finds an alias as a key or in a table's header.
func lineOf(text, alias string) int {
	at := regexp.MustCompile(`(?m)(^[ \t]*|[.{,] *)["']?` + regexp.QuoteMeta(alias) + `["']? *[=.\]]`).FindStringIndex(text)
	if at == nil {
		return 1
	}
	return 1 + strings.Count(text[:at[0]], "\n")
}

// parseLegacy reads lines of "ALIAS ssh TARGET [key=PATH]".
func (c *Config) parseLegacy(text string) error {
	for i, line := range strings.Split(text, "\n") {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || strings.HasPrefix(words[0], "#"):
			continue
		case len(words) < 3 || words[1] != "ssh":
			c.Skipped++
			continue
		}
		target := channel.Target{Destination: words[2]}
		if k := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "key=") }); k > 2 {
			target.Key = strings.TrimPrefix(words[k], "key=")
		}
		if err := c.add(words[0], target); err != nil {
			clear(c.Hosts)
			return fmt.Errorf("%s, line %d: %w", c.Path, i+1, err)
		}
	}
	return nil
}
