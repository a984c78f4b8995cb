package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/shunt/config"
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

// claudeFile is named for a claude process instead, and holds the session that it
// last switched in, or used a tool in while routed.
const claudeFile = "claude"

// A routing is an alias, or one of these.
const (
	local   = "@local"
	unknown = ""
)

const markerLife = 30 * 24 * time.Hour

type state struct {
	dir, session string
	// claude identifies the process that runs the hook, if it is known.
	claude string
}

func stateOf(session string) state {
	pid, _ := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	return state{dir: config.Dir(), session: session, claude: proc.Identity(pid)}
}

func (s state) path(kind string) string {
	if kind == claudeFile {
		return filepath.Join(s.dir, kind+"."+s.claude)
	}
	return filepath.Join(s.dir, kind+"."+s.session)
}

func (s state) read(kind string) string {
	data, _ := os.ReadFile(s.path(kind))
	return strings.TrimSpace(text.WithoutBOM(string(data)))
}

// mark writes a file that the session's own routing does not depend on.
func (s state) mark(kind, value string) { _ = os.WriteFile(s.path(kind), []byte(value), 0o600) }

// keep is mark for every call, and so writes only a change.
func (s state) keep(kind, value string) {
	if s.read(kind) != value {
		s.mark(kind, value)
	}
}

func (s state) routing() string {
	own := s.ownRouting()
	if own == local && s.routingBefore() != local {
		return unknown
	}
	return own
}

// routingBefore is that of the session which this one has replaced, as /clear does.
// The person may take it to hold still, while the agent knows nothing of it.
func (s state) routingBefore() string {
	if s.session = s.read(claudeFile); s.session == "" {
		return local
	}
	return s.ownRouting()
}

// markCurrent records that this is the session that claude is in.
func (s state) markCurrent() {
	if s.claude != "" {
		s.keep(claudeFile, s.session)
	}
}

// whyUnknown says what has become of the routing, and the way out.
func (s state) whyUnknown() string {
	if before := s.routingBefore(); s.ownRouting() == local && before != unknown {
		return fmt.Sprintf("the conversation before this one was routed to %s; run @%[1]s to go on there, or @local to work on the local machine", before)
	}
	return "this session's routing file names no host, so where a command belongs is unknown; run @local, or @<alias>"
}

// ownRouting is local only if the file is known to be absent.
func (s state) ownRouting() string {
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
	if routing == local || s.ownRouting() == unknown {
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
	s.markCurrent()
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
		if !slices.Contains([]string{activeFile, warnedFile, ticketFile, claudeFile}, kind) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > markerLife {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
