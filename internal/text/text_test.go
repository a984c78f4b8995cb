package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPrompt(t *testing.T) {
	if got, err := Prompt("\ufeffa\r\nb\rc\té"); got != "a\nb\nc\té" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for input, cause := range map[string]string{"a\n\x1b[201~": "line 2", "\x00": "U+0000", "\x7f": "U+007F", "\u009b": "U+009B", "\xff\xfeh\x00": "UTF-8"} {
		if _, err := Prompt(input); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("Prompt(%q) = %v, want an error naming %s", input, err, cause)
		}
	}
}

func TestField(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b[31mred\x1b[0m\r\n\tb\x07\x1b]0;title\x07é": "red\n\tbé",
		strings.Repeat("x", MaxField):                    strings.Repeat("x", MaxField),
		"x" + strings.Repeat("é", MaxField):              "x" + strings.Repeat("é", MaxField/2-1) + CutMarker,
	} {
		if got := Field(input); got != want {
			t.Errorf("Field(%.40q) = %.40q, %d bytes", input, got, len(got))
		}
	}
}

func TestPreview(t *testing.T) {
	if got := Preview(" a\n\x1b[1m b " + strings.Repeat("é", 300)); got != "a b "+strings.Repeat("é", 196) {
		t.Errorf("got %q", got)
	}
}

func FuzzClean(f *testing.F) {
	f.Add("a\x1b[31\u009b2Jb\xc2\x1b]8;;é\x1b\\")
	f.Fuzz(func(t *testing.T, s string) {
		if got := Clean(s); !utf8.ValidString(got) || strings.ContainsFunc(got, unsafe) {
			t.Errorf("Clean(%q) = %q", s, got)
		}
	})
}
