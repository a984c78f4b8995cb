package lanes

import "testing"

func TestTagSeesAllButSpinners(t *testing.T) {
	for _, c := range []struct {
		before, after string
		same          bool
	}{
		{"⠙ Working", "⠹ Working", true},
		{"• Working (3s • esc to interrupt)", "◦ Working (1m 4s • esc to interrupt)", true},
		{"$ sleep 5s", "$ sleep 5h", false},
		{"\x1b[7mAllow\x1b[m Reject", "Allow \x1b[7mReject\x1b[m", false},
		{"› 1. Yes\n  2. No", "  1. Yes\n› 2. No", false},
	} {
		if same := Tag("", c.before) == Tag("", c.after); same != c.same {
			t.Errorf("%q and %q: same is %v", c.before, c.after, same)
		}
	}
}
