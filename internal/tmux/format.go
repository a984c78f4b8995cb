package tmux

import (
	"bufio"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	paneOption   = "@shed_pane"   // on a session: the id of the agent's pane
	exitOption   = "@shed_exit"   // on that pane: the status of an agent that failed
	sentOption   = "@shed_sent"   // on that pane: when a prompt was last submitted
	noteOption   = "@shed_note"   // on that pane: what one hub leaves for the next
	traceOption  = "@shed_typing" // on that pane: a trace of text that is not yet submitted
	historyLines = 200
	onlyOurs     = "#{m:" + Prefix + "*,#{session_name}}"
)

var (
	listFields = []string{"session_name", "pane_id", paneOption, "pane_tty", "pane_dead", "window_activity", "SHED_RC_KIND"}
	paneFields = []string{"session_name", "pane_id", "pane_pid", "pane_dead", exitOption, "pane_synchronized", "pane_current_command", "pane_title", "cursor_x", "cursor_y", sentOption, noteOption, "cursor_flag"}
)

// format writes the commands of one read and parses their output. Every
// delimiter holds the nonce.
type format struct {
	nonce        string
	keys         []string
	styled       bool
	wantsHistory func(kind string) bool

	// The rest is learnt from the head of the output.
	server int
	// shadowed are the keys of ours that the global environment also sets. A format
	// falls back to those, so a session must be asked whether it has its own.
	shadowed []string
	// escapesDollar is tmux 3.4, which prints "$x" as "\$x".
	escapesDollar bool
}

func (f *format) join(variables []string) string {
	return "#{" + strings.Join(variables, "}"+f.nonce+"#{") + "}"
}

func (f *format) headArgs(list []string) []string {
	var args []string
	if list != nil {
		args = slices.Concat(list, []string{"-F", f.nonce + f.join(listFields), ";"})
	}
	return append(args, "show-environment", "-g", ";", "display-message", "-p", "#{pid} $x"+f.nonce, ";", "source-file", "-")
}

func (f *format) readHead(r *bufio.Reader) ([]listedPane, error) {
	var listed []listedPane
	for {
		line, err := r.ReadString('\n')
		if err != nil {
			return nil, err
		}
		line = strings.TrimSuffix(line, "\n")
		if v := strings.Split(line, f.nonce); len(v) == 1+len(listFields) {
			activity, _ := strconv.ParseInt(v[6], 10, 64)
			listed = append(listed, listedPane{
				Entry:    Entry{Session: v[1], ID: v[2], TTY: v[4], Closed: v[5] == "1", Activity: activity, kind: v[7]},
				recorded: v[3],
			})
		} else if last, found := strings.CutSuffix(line, "$x"+f.nonce); found {
			pid, escape, _ := strings.Cut(last, " ")
			f.server, _ = strconv.Atoi(pid)
			f.escapesDollar = escape != ""
			for i := range listed {
				listed[i].Server = f.server
			}
			return listed, nil
		} else if key, _, isSet := strings.Cut(line, "="); isSet && strings.HasPrefix(key, "SHED_RC_") && slices.Contains(f.keys, key) {
			f.shadowed = append(f.shadowed, key)
		}
	}
}

// script gives each pane lines of its own, because an error skips the rest of
// a line and no more. Each part of the output ends with a marker that names it.
func (f *format) script(entries []Entry) string {
	// tmux parses a script in time that grows with the square of its size, so from
	// this many panes on, their fields come from one listing.
	const many = 12
	capture := "capture-pane -p"
	if f.styled {
		capture += " -e"
	}
	record := f.nonce + "<pane:" + f.join(slices.Concat(paneFields, f.keys)) + ">" + f.nonce
	var b, ids strings.Builder
	for i, e := range entries {
		ids.WriteString(e.ID + "_")
		mark := func(name string) string {
			return fmt.Sprintf("display -pt %s '%s<%s:%d>%[2]s'", e.ID, f.nonce, name, i)
		}
		for _, key := range f.shadowed {
			fmt.Fprintf(&b, "show-environment -t %s %s ; %s\n", e.ID, key, mark(key))
		}
		if f.wantsHistory(e.kind) {
			fmt.Fprintf(&b, "capture-pane -p -J -S -%d -t %s ; %s ; ", historyLines, e.ID, mark("history"))
		}
		fmt.Fprintf(&b, "%s -t %s ; %s\n", capture, e.ID, mark("screen"))
		if len(entries) < many {
			fmt.Fprintf(&b, "display -pt %s '%s'\n", e.ID, record)
		}
	}
	if len(entries) >= many {
		// A record is costly, so the other panes are spared theirs.
		fmt.Fprintf(&b, "list-panes -a -f '#{m:*#{pane_id}_*,%s}' -F '%s'\n", &ids, record)
	}
	fmt.Fprintf(&b, "display -p '%s<end>%[1]s'\n", f.nonce)
	return b.String()
}

// parseBody reads the script's output, and reports whether it reached the end.
func (f *format) parseBody(body string, asked []Entry, at time.Time) (panes []Pane, whole bool) {
	parts := map[string]string{} // by marker
	for {
		printed, rest, _ := strings.Cut(body, f.nonce+"<")
		marker, rest, found := strings.Cut(rest, ">"+f.nonce+"\n")
		if !found || marker == "end" {
			return panes, found
		}
		body = rest
		if record, found := strings.CutPrefix(marker, "pane:"); !found {
			parts[marker] = printed
		} else if pane, ok := f.parsePane(record, asked, parts); ok {
			pane.At = at
			panes = append(panes, pane)
		}
	}
}

func (f *format) parsePane(record string, asked []Entry, parts map[string]string) (Pane, bool) {
	if f.escapesDollar {
		record = escapedDollar().ReplaceAllString(record, "$1")
	}
	// The clone lets go of the whole output, which these values would pin.
	v := strings.Split(strings.Clone(record), f.nonce)
	if len(v) != len(paneFields)+len(f.keys) {
		return Pane{}, false
	}
	i := slices.IndexFunc(asked, func(e Entry) bool { return e.ID == v[1] && e.Session == v[0] && e.Server == f.server })
	suffix := ":" + strconv.Itoa(i)
	screen, captured := parts["screen"+suffix]
	if !captured {
		return Pane{}, false // renamed, or another server's pane with the same id
	}
	delete(parts, "screen"+suffix) // a window that is linked twice is listed twice
	pane := Pane{Entry: asked[i], Exit: v[4], synchronized: v[5] == "1", Command: v[6], Title: v[7], Env: map[string]string{}}
	pane.PID, _ = strconv.Atoi(v[2])
	pane.Cursor.X, _ = strconv.Atoi(v[8])
	pane.Cursor.Y, _ = strconv.Atoi(v[9])
	if sent, err := strconv.ParseInt(v[10], 10, 64); err == nil {
		pane.SentAt = time.UnixMilli(sent)
	}
	pane.Note, pane.CursorShown = v[11], v[12] == "1"
	pane.Closed = v[3] == "1" || pane.orphaned
	if !pane.orphaned {
		// The hub keeps these, and must not keep every other pane's along with them.
		pane.Screen, pane.History = strings.Clone(screen), strings.Clone(parts["history"+suffix])
	}
	for i, key := range f.keys {
		_, own := parts[key+suffix]
		if value := v[len(paneFields)+i]; value != "" && (own || !slices.Contains(f.shadowed, key)) {
			pane.Env[key] = value
		}
	}
	return pane, true
}

var escapedDollar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(\$[A-Za-z_{])`) })
