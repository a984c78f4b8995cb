package hook

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/userfile"
)

// The files of a session, each named KIND.SESSION.
const (
	// targetFile is a public contract: other hooks read it.
	targetFile = "target"
	activeFile = "active-host"
	warnedFile = "warned"
	// ticketFile is spent by the first command after a switch.
	ticketFile = "switched"
)

// A routing is an alias, or one of these.
const (
	local   = "@local"
	unknown = ""
)

const markerLife = 30 * 24 * time.Hour

type state struct{ dir, session string }

func (s state) path(kind string) string { return filepath.Join(s.dir, kind+"."+s.session) }

func (s state) read(kind string) string {
	data, _ := os.ReadFile(s.path(kind))
	return strings.TrimSpace(text.WithoutBOM(string(data)))
}

// mark writes a file that the routing does not depend on.
func (s state) mark(kind, value string) { _ = os.WriteFile(s.path(kind), []byte(value), 0o600) }

// routing is local only if the file is known to be absent.
func (s state) routing() string {
	if _, err := os.Lstat(s.path(targetFile)); errors.Is(err, fs.ErrNotExist) {
		return local
	}
	if alias := s.read(targetFile); alias != local {
		return alias
	}
	return unknown
}

func (s state) switchTo(routing string) error {
	// This also clears an empty directory, or a broken link, in the file's place.
	if routing == local || s.routing() == unknown {
		if err := os.Remove(s.path(targetFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if routing == local {
		_, _ = os.Remove(s.path(activeFile)), os.Remove(s.path(warnedFile))
	} else if err := userfile.Write(s.path(targetFile), []byte(routing), 0o600); err != nil {
		return err
	}
	s.sweep()
	s.mark(ticketFile, routing)
	return nil
}

// spendTicket reports whether a switch has not been followed by a command yet,
// and whether that could be recorded.
func (s state) spendTicket(routing string) (stood, spent bool) {
	if s.read(ticketFile) != routing {
		return false, false
	}
	return true, os.Remove(s.path(ticketFile)) == nil
}

// sweep spares routings: without its file, an old session would run locally.
func (s state) sweep() {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		kind, _, _ := strings.Cut(entry.Name(), ".")
		if kind != activeFile && kind != warnedFile && kind != ticketFile {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > markerLife {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
