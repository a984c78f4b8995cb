// Package sshconn is how we run ssh. It is the system's own, so that the user's
// configuration, keys and jump hosts apply.
package sshconn

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// ExitFailed is the status with which ssh reports a failure of its own.
const ExitFailed = 255

// maxBanner is how much a login may print.
const maxBanner = 1 << 20

// CheckDestination refuses what ssh, or a ProxyCommand that it is handed to,
// could take for anything but a host.
func CheckDestination(destination string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@:._-+=%/[]", r)
	}
	if destination == "" || destination[0] == '-' || strings.Contains(destination, "@-") || strings.ContainsFunc(destination, odd) {
		return fmt.Errorf("%q is not an ssh destination; give [user@]host, or a Host from ~/.ssh/config", destination)
	}
	return nil
}

// Args returns ssh's arguments for running an sh script unattended, with clean
// pipes. options come first, and so outrank ours.
func Args(destination, script string, options ...string) []string {
	return slices.Concat(options, []string{
		"-T", "-o", "BatchMode=yes", "-o", "ConnectTimeout=10", "-o", "ClearAllForwardings=yes",
		"-o", "RemoteCommand=none", "-o", "PermitLocalCommand=no", "--", destination, ForAnyShell(script),
	})
}

// ForAnyShell wraps an sh script so that bash, zsh, fish and csh, as the login
// shell, all hand it on unchanged.
func ForAnyShell(script string) string {
	var escaped strings.Builder
	for _, c := range []byte(script) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' || c == '!' {
			fmt.Fprintf(&escaped, `\0%03o`, c)
		} else {
			escaped.WriteByte(c)
		}
	}
	return `exec sh -c 'eval "$(printf %b "$1")"' sh '` + escaped.String() + `'`
}

// Explain adds the way out to what a failed ssh wrote to stderr.
func Explain(destination, stderr string) string {
	if strings.Contains(stderr, "Permission denied") || strings.Contains(stderr, "Host key verification failed") {
		return stderr + "\n`ssh " + destination + "` must log in without a question: accept its host key, and load your key into ssh-agent"
	}
	return cmp.Or(stderr, "ssh failed")
}

// SkipTo drops all that a login prints, up to the end of a line that ends in greeting.
func SkipTo(r *bufio.Reader, greeting string) error {
	var last []byte
	for skipped := 0; skipped < maxBanner; {
		piece, err := r.ReadSlice('\n')
		if last = append(last[max(0, len(last)-len(greeting)):], piece...); bytes.HasSuffix(last, []byte(greeting)) {
			return nil
		}
		if skipped += len(piece); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return io.ErrUnexpectedEOF
		}
	}
	return errors.New("the login printed over 1 MiB; quieten the shell's start-up files")
}
