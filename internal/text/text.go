// Package text keeps text as text: what people send may hold nothing that a
// terminal would obey, and what agents print is made safe to show.
package text

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/charmbracelet/x/ansi"
)

const (
	// MaxPrompt is the size limit of a prompt or a plan, in bytes.
	MaxPrompt = 1 << 20
	// MaxField is how many bytes of a feed row's text or tool detail are kept.
	MaxField = 8 << 10
	// CutMarker follows a field that was cut at MaxField.
	CutMarker = "…[truncated]"

	maxPreviewRunes = 200
	// escapeAllowance bounds the work on a huge field, while leaving room for
	// output in which escape codes far outweigh the text.
	escapeAllowance = 16
)

// ErrNotUTF8 reports text in another encoding.
var ErrNotUTF8 = errors.New("it is not UTF-8 text; save it as UTF-8 and try again")

// ErrTooLong reports text past MaxPrompt.
var ErrTooLong = errors.New("it is over the limit of 1 MiB; put the bulk in a file and tell the agent where it is")

// Newlines turns CRLF and lone CR into LF.
func Newlines(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Prompt returns s as it may be pasted into a terminal, or says why it may not.
// An ESC, above all, could end a bracketed paste and turn the rest into keys.
func Prompt(s string) (string, error) {
	if !utf8.ValidString(s) {
		return "", ErrNotUTF8
	}
	s = Newlines(WithoutBOM(s))
	if at := strings.IndexFunc(s, unsafe); at >= 0 {
		r, _ := utf8.DecodeRuneInString(s[at:])
		return "", fmt.Errorf("line %d holds the control character %U; remove it (newlines and tabs are fine)",
			1+strings.Count(s[:at], "\n"), r)
	}
	return s, nil
}

// Blank reports whether s is empty but for white space.
func Blank(s string) bool { return strings.TrimSpace(s) == "" }

// Clean removes escape sequences and control characters, keeping lines and tabs.
func Clean(s string) string {
	if !utf8.ValidString(s) {
		s = strings.ToValidUTF8(s, "\ufffd")
	}
	if !strings.ContainsFunc(s, unsafe) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if unsafe(r) {
			return -1
		}
		return r
	}, ansi.Strip(Newlines(s)))
}

// Reveal spells out the characters that Clean would remove, and those that can
// reorder or hide text, for a reader who must see all of s.
func Reveal(s string) string {
	var b strings.Builder
	b.Grow(len(s))
	for _, r := range s {
		if unsafe(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Field is Clean, cut to MaxField. The result shares no memory with s, which
// may be a slice of a very long record.
func Field(s string) string {
	head, cut := clip(s, MaxField*escapeAllowance)
	kept, cutAgain := clip(Clean(head), MaxField)
	if cut || cutAgain {
		return kept + CutMarker
	}
	return strings.Clone(kept)
}

// Reply is Clean, cut to MaxPrompt.
func Reply(s string) string {
	head, cut := clip(s, MaxPrompt)
	if cut {
		return Clean(head) + CutMarker
	}
	return strings.Clone(Clean(head))
}

// Digest identifies a message whatever an agent does to its white space, its
// invisible characters and the form of its accents.
func Digest(s string) string {
	sum := sha256.Sum256([]byte(norm.NFC.String(strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, s))))
	return hex.EncodeToString(sum[:8])
}

// Skeleton keeps the characters that survive any wrapping, and any difference of
// opinion between an agent and tmux about wide or combining ones.
func Skeleton(s string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			return r
		}
		return -1
	}, norm.NFC.String(s))
}

// Preview is the start of s, cleaned, on one line.
func Preview(s string) string {
	head, _ := clip(s, MaxField)
	runes := []rune(strings.Join(strings.Fields(Clean(head)), " "))
	return string(runes[:min(len(runes), maxPreviewRunes)])
}

// clip cuts s to at most limit bytes, between runes.
func clip(s string, limit int) (head string, cut bool) {
	if len(s) <= limit {
		return s, false
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit], true
}

func unsafe(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r)
}

// WithoutBOM drops the byte-order mark that some editors start a file with.
func WithoutBOM(s string) string { return strings.TrimPrefix(s, "\ufeff") }
