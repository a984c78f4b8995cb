package config

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"shed-ext-rc/internal/shunt/channel"
	"shed-ext-rc/internal/userfile"
)

// Register adds a host to shunt.toml or replaces its entry, and leaves the rest
// of the file as it is. It returns the file's path.
func Register(ctx context.Context, dir, alias, destination, key string) (string, error) {
	path := filepath.Join(dir, fileName)
	unlock, err := userfile.Lock(ctx, path+".lock")
	if err != nil {
		return "", err
	}
	defer unlock()
	before, err := Load(dir)
	if err != nil && !errors.Is(err, ErrMissing) {
		return "", err
	}
	host := channel.Target{Destination: destination, Key: key, NoControlMaster: before.Hosts[alias].NoControlMaster}
	var text string
	if before.Path == path {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		text = string(data)
	} else {
		text, host.Key = firstFile(before, key)
	}
	text = withEntry(text, alias, entry(alias, host))

	// The edit is by lines, so it must be seen to have done this and no more.
	after := &Config{Path: path, Hosts: map[string]channel.Target{}}
	err = after.parse(strings.TrimPrefix(text, bom))
	before.Hosts[alias] = after.Hosts[alias]
	if err != nil || after.Hosts[alias].Destination != destination || !maps.Equal(before.Hosts, after.Hosts) {
		return "", fmt.Errorf("%s is laid out in a way that install cannot edit; put this under [hosts] yourself:\n%s", path, entry(alias, host))
	}
	return path, userfile.Write(path, []byte(text), 0o600)
}

// firstFile takes in the hosts of the older format, which it is about to hide.
// Without any, the key becomes the default, and the entry needs none.
func firstFile(older *Config, key string) (text, entryKey string) {
	if len(older.Hosts) == 0 && key != "" {
		return "key = " + quote(key) + "\n\n[hosts]\n", ""
	}
	text = "[hosts]\n"
	for _, alias := range older.Aliases() {
		text += entry(alias, older.Hosts[alias]) + "\n"
	}
	return text, key
}

func quote(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }

func entry(alias string, host channel.Target) string {
	if !regexp.MustCompile(`^[\w-]+$`).MatchString(alias) {
		alias = quote(alias)
	}
	fields := []string{"target = " + quote(host.Destination)}
	if host.Key != "" {
		fields = append(fields, "key = "+quote(host.Key))
	}
	if host.NoControlMaster {
		fields = append(fields, "control_master = false")
	}
	if len(fields) == 1 {
		return alias + " = " + quote(host.Destination)
	}
	return alias + " = { " + strings.Join(fields, ", ") + " }"
}

func withEntry(text, alias, entry string) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	lines := slices.Collect(strings.Lines(text))
	last := slices.IndexFunc(lines, regexp.MustCompile(`^`+bom+`?\s*\[\s*["']?hosts["']?\s*\]`).MatchString)
	if last < 0 {
		return text + newline + "[hosts]" + newline + entry + newline
	}
	for i := last + 1; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "["); i++ {
		switch key, comment := splitLine(lines[i]); key {
		case alias:
			lines[i] = entry + comment + newline
			return strings.Join(lines, "")
		case "":
		default:
			last = i
		}
	}
	return strings.Join(slices.Insert(lines, last+1, entry+newline), "")
}

// splitLine returns the key of a line that is a whole entry, and its comment
// with the space before it.
func splitLine(line string) (key, comment string) {
	line = strings.TrimRight(line, "\r\n")
	for end, r := range line + "#" {
		var parsed map[string]any
		if r == '#' && toml.Unmarshal([]byte(line[:end]), &parsed) == nil {
			for key := range parsed {
				return key, line[len(strings.TrimRight(line[:end], " \t")):]
			}
			break
		}
	}
	return "", ""
}
