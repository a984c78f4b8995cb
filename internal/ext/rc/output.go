package rc

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// echoless is how long a command may change nothing on the screen, as a second
// "clear" does not, before it is taken to have run.
const echoless = time.Second

// Output is the reply of a plain terminal, which records no turns. It waits for
// the prompt to return after a command, and gives what was printed in between.
// before is a look from just before the command was sent.
func (m *Machine) Output(ctx context.Context, before *Session, command string) (string, error) {
	// Whatever was reading keys then, be it the shell or a REPL, will do so again.
	reader := before.Pane.Foreground
	if !before.Reading.Waiting && !strings.HasSuffix(cursorRow(before.Pane), ">") {
		reader = "bash"
	}
	sent, prompts := time.Now(), 0
	screen, stillSince := before.Source.Screen, sent
	s, _, err := m.await(ctx, &before.Info, math.MaxInt64, func(s *Session) bool {
		if s.Source.Screen != screen {
			screen, stillSince = s.Source.Screen, time.Now()
		}
		moved := screen != before.Source.Screen || time.Since(sent) > echoless
		prompts++
		if !moved || s.Pane.Foreground != reader || s.free() != nil || cursorRow(s.Pane) == "" || s.Source.LineBuffered() {
			prompts = 0
		}
		// The command may have started a REPL, or left one.
		atOtherPrompt := time.Since(stillSince) > echoless && otherPrompt().MatchString(cursorRow(s.Pane)) &&
			s.Pane.Cursor.X == ansi.StringWidth(cursorRow(s.Pane))+1
		return prompts == 2 || atOtherPrompt || s.Pane.Dead
	})
	if err != nil {
		return "", err
	}
	if s.Pane.Dead {
		return "", s.Usable()
	}
	client, _ := m.Tmux() // s came from it
	scrollback, err := client.Scrollback(ctx, s.Source)
	printed, whole := printedAfter(lanes.ParseScreen(scrollback).Rows, cursorRow(before.Pane), command)
	if !whole && printed != "" {
		m.Warn("the start of the output may be missing, as the terminal no longer holds the command; send long output to a file")
	}
	return printed, err
}

var otherPrompt = lanes.Pattern(`(^|\D)%$|[$#>❯]$`)

func cursorRow(pane *lanes.Pane) string {
	if pane.Cursor.Y >= len(pane.Screen.Rows) {
		return ""
	}
	return pane.Screen.Rows[pane.Cursor.Y]
}

// printedAfter returns the rows between the command's echo and the last prompt.
func printedAfter(rows lanes.Rows, prompt, command string) (printed string, whole bool) {
	if len(rows) == 0 {
		return "", false
	}
	rows, last := slices.Clone(rows[:len(rows)-1]), rows[len(rows)-1]
	lines := strings.Split(command, "\n")
	typed := text.Skeleton(lines[0])
	echo := rows.Last(func(row string) bool {
		return strings.HasSuffix(text.Skeleton(row), text.Skeleton(prompt)+typed) && strings.Contains(row, prompt) || overdrawn(row, prompt, lines[0])
	})
	if echo < 0 { // it was typed ahead, or the prompt holds the time
		echo = rows.Last(func(row string) bool { return typed != "" && strings.HasSuffix(text.Skeleton(row), typed) })
	}
	unended := beforePrompt(last, prompt, rows)
	if echo >= 0 {
		rows = rows[min(len(rows), echo+len(lines)):]
	}
	if unended != "" {
		rows = append(rows, unended)
	}
	return strings.Join(rows, "\n"), echo >= 0
}

// overdrawn reports whether a row has the command in the midst of the prompt.
// After output without a final newline, bash still takes its prompt to start the
// row, and may redraw the command that far along.
func overdrawn(row, prompt, command string) bool {
	at := strings.Index(row, command)
	return at > 0 && at < len(prompt) && strings.HasPrefix(prompt, row[:at])
}

// beforePrompt returns the output that, for want of a final newline, shares its
// row with the prompt. The earlier prompt may have had such output before it too,
// so an end of it will do that has been seen to start a row.
func beforePrompt(row, prompt string, earlier lanes.Rows) string {
	const shortest = 3 // a bare "#" starts a comment as well
	for i := range prompt {
		end := prompt[i:]
		startsRow := func(row string) bool { return strings.HasPrefix(row, end+" ") }
		if output, found := strings.CutSuffix(row, end); found && (i == 0 || len(end) >= shortest && earlier.Last(startsRow) >= 0) {
			return output
		}
	}
	return ""
}
