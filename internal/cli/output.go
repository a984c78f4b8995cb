package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"shed-ext-rc/internal/text"
)

// colour is the parameter of a terminal's style code.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// size is that of the terminal on stdout, or zero if there is none.
func (a *app) size() (width, height int) {
	if file, ok := a.stdout.(*os.File); ok {
		width, height, _ = term.GetSize(int(file.Fd()))
	}
	return width, height
}

// paint cleans s, which may be an agent's, and colours it if stdout is a terminal.
func (a *app) paint(c colour, s string) string {
	s = text.Clean(s)
	if c == plain || !a.colours {
		return s
	}
	return "\x1b[" + string(c) + "m" + s + "\x1b[m"
}

func (a *app) offerJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON")
}

// print writes the value if JSON was asked for, and otherwise the text, cleaned.
func (a *app) print(value any, forPeople string) error {
	if a.json {
		return text.WriteJSON(a.stdout, value)
	}
	if forPeople == "" {
		return nil
	}
	_, err := fmt.Fprintln(a.stdout, strings.TrimSuffix(text.Clean(forPeople), "\n"))
	return err
}
