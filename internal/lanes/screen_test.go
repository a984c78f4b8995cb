package lanes

import (
	"slices"
	"testing"
)

func TestParseScreenSeparatesDimText(t *testing.T) {
	// The 2s in the colours are not the code for dim, and a style outlasts its line.
	screen := ParseScreen("\x1b[38;2;2;2;2ma\x1b[48;5;2mb\x1b[2mc \nd\x1b[22me\x1b]8;;http://x\x1b\\f\n\n")
	if !slices.Equal(screen.Rows, Rows{"abc", "def"}) || !slices.Equal(screen.Solid, Rows{"ab", " ef"}) {
		t.Errorf("got %#v", screen)
	}
}

func TestFingerprintIgnoresOnlyChurn(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"⠋ thinking · 3.6s", "⠙ thinking · 131ms", true},
		{"• Working (59s)", "◦ Working (1m 02s)", true},
		{"up 1:23  8.4K (4%)", "up 1:24  12K (5%)", true},
		{"x\n  120 tokens\n$0.10 spent", "x\n  1.2k tokens\n$0.20 spent", true},
		{"test 1 passed", "test 2 passed", false},
		{"a\nb", "b\na", false},
	} {
		if same := ParseScreen(c.a).Fingerprint() == ParseScreen(c.b).Fingerprint(); same != c.same {
			t.Errorf("%q and %q: same = %v", c.a, c.b, same)
		}
	}
}
