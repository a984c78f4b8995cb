package channel

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"shed-ext-rc/internal/text"
)

// Script joins pieces of sh, without their comments and indentation: the far
// side reads a request a byte at a time.
func Script(pieces ...string) string {
	var script strings.Builder
	for line := range strings.Lines(strings.Join(pieces, "\n")) {
		if line = strings.TrimLeft(line, "\t\n"); !strings.HasPrefix(line, "#") {
			script.WriteString(line)
		}
	}
	return script.String()
}

// ExitError is a script's exit status other than zero, with the end of its stderr.
type ExitError struct {
	Status int
	Said   string
}

func (f *ExitError) Error() string {
	if f.Said == "" {
		return fmt.Sprintf("exit status %d", f.Status)
	}
	return f.Said
}

// Output is Call for a script that is expected to succeed. It returns what the
// script printed, unless the request has a Stdout.
func (c *Channel) Output(ctx context.Context, r Request) ([]byte, error) {
	var stdout bytes.Buffer
	var stderr text.Tail
	if r.Stderr = &stderr; r.Stdout == nil {
		r.Stdout = &stdout
	}
	status, err := c.Call(ctx, r)
	if err == nil && status != 0 {
		err = &ExitError{status, stderr.String()}
	}
	return stdout.Bytes(), err
}

// Bash is a script that hands its arguments to bash -c, or to sh -c
// where there is none. --norc keeps Debian's from printing a banner again.
const Bash = `command -v bash >/dev/null && exec bash --norc -c "$@"; exec sh -c "$@"`

// CheckCommand refuses a command that Linux would not hand to a shell as one argument.
func CheckCommand(command string) error {
	const most = 128_000
	if len(command) > most {
		return fmt.Errorf("the command has %d bytes, over the limit of %d; put it in a file there, and run that", len(command), most)
	}
	return nil
}
