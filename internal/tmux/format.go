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
	paneOption   = "@shed_pane" // on a session: the id of the agent's pane
	exitOption   = "@shed_exit" // on that pane: the status of an agent that failed
	sentOption   = "@shed_sent" // on that pane: when a prompt was last submitted
	noteOption   = "@shed_note" // on that pane: what one hub leaves for the next
	historyLines = 200
)

var (
	listFields = []string{"session_name", "pane_id", paneOption, "pane_tty", "pane_dead", "window_activity", "SHED_RC_KIND"}
	paneFields = []string{"session_name", "pane_id", "pane_pid", "pane_dead", exitOption, "pane_synchronized", "pane_current_command", "pane_title", "cursor_x", "cursor_y", sentOption, noteOption}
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
	// shadowed are the keys that the global environment also sets. A format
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
		} else if key, _, isSet := strings.Cut(line, "="); isSet && slices.Contains(f.keys, key) {
			f.shadowed = append(f.shadowed, key)
		}
	}
}

// script gives each pane lines of its own, because an error skips the rest of
// a line and no more. Each part of the output ends with a marker that names it.
func (f *format) script(entries []Entry) string {
	capture := "capture-pane -p"
	if f.styled {
		capture += " -e"
	}
	fields := f.join(slices.Concat(paneFields, f.keys))
	var b strings.Builder
	for _, e := range entries {
		for _, key := range f.shadowed {
			fmt.Fprintf(&b, "show-environment -t %s %s ; display-message -p '%s<own:%[2]s>%[3]s'\n", e.ID, key, f.nonce)
		}
		if f.wantsHistory(e.kind) {
			fmt.Fprintf(&b, "capture-pane -p -J -S -%d -t %s ; display-message -p '%s<history>%[3]s' ; ", historyLines, e.ID, f.nonce)
		}
		fmt.Fprintf(&b, "%s -t %s ; display-message -p -t %[2]s '%s<pane:%s>%[3]s'\n", capture, e.ID, f.nonce, fields)
	}
	fmt.Fprintf(&b, "display-message -p '%s<end>%[1]s'\n", f.nonce)
	return b.String()
}

// parseBody reads the script's output, and reports whether it reached the end.
func (f *format) parseBody(body string, asked []Entry, at time.Time) (panes []Pane, whole bool) {
	var history string
	var own []string
	for {
		printed, rest, _ := strings.Cut(body, f.nonce+"<")
		marker, rest, found := strings.Cut(rest, ">"+f.nonce+"\n")
		if !found {
			return nil, false
		}
		body = rest
		switch name, detail, _ := strings.Cut(marker, ":"); name {
		case "end":
			return panes, true
		case "own":
			own = append(own, detail)
		case "history":
			history = printed
		case "pane":
			if pane, ok := f.parsePane(detail, asked, own); ok {
				if !pane.orphaned {
					pane.Screen, pane.History = printed, history
				}
				pane.At = at
				panes = append(panes, pane)
			}
			history, own = "", nil
		}
	}
}

func (f *format) parsePane(record string, asked []Entry, own []string) (Pane, bool) {
	if f.escapesDollar {
		record = escapedDollar().ReplaceAllString(record, "$1")
	}
	// The clone lets go of the whole output, which these values would pin.
	v := strings.Split(strings.Clone(record), f.nonce)
	if len(v) != len(paneFields)+len(f.keys) {
		return Pane{}, false
	}
	i := slices.IndexFunc(asked, func(e Entry) bool { return e.ID == v[1] && e.Session == v[0] && e.Server == f.server })
	if i < 0 {
		return Pane{}, false // renamed, or another server's pane with the same id
	}
	pane := Pane{Entry: asked[i], Exit: v[4], synchronized: v[5] == "1", Command: v[6], Title: v[7], Env: map[string]string{}}
	pane.PID, _ = strconv.Atoi(v[2])
	pane.Cursor.X, _ = strconv.Atoi(v[8])
	pane.Cursor.Y, _ = strconv.Atoi(v[9])
	if sent, err := strconv.ParseInt(v[10], 10, 64); err == nil {
		pane.SentAt = time.UnixMilli(sent)
	}
	pane.Note = v[11]
	pane.Closed = v[3] == "1" || pane.orphaned
	for i, key := range f.keys {
		if value := v[len(paneFields)+i]; value != "" && (!slices.Contains(f.shadowed, key) || slices.Contains(own, key)) {
			pane.Env[key] = value
		}
	}
	return pane, true
}

var escapedDollar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\(\$[A-Za-z_{])`) })
