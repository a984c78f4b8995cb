package sshconn

import (
	"bufio"
	"io"
	"os/exec"
	"strings"
	"testing"

	"al.essio.dev/pkg/shellescape"
)

func TestEveryLoginShellHandsAScriptOn(t *testing.T) {
	const text = "it's \\ \\\\ \\c !! $HOME `id` \"é\" %s\n\t1\x017;"
	for _, shell := range []string{"sh", "bash", "fish"} {
		cmd := exec.Command(shell, "-c", ForAnyShell("printf %s "+shellescape.Quote(text)))
		cmd.Env = append(cmd.Environ(), "HOME="+t.TempDir())
		if out, err := cmd.Output(); string(out) != text {
			t.Errorf("%s: got %q, %v", shell, out, err)
		}
	}
}

func TestSkipTo(t *testing.T) {
	for size := range 40 {
		r := bufio.NewReaderSize(strings.NewReader("motd\n"+strings.Repeat("x", size)+"hello there\nrest"), 16)
		err := SkipTo(r, "hello there\n")
		if rest, _ := io.ReadAll(r); err != nil || string(rest) != "rest" {
			t.Errorf("after %d bytes: %q, %v", size, rest, err)
		}
	}
}
