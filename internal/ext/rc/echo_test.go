package rc

import "testing"

func TestShowsAll(t *testing.T) {
	for draft, want := range map[string]bool{
		"fix the fail ing tests 👩": true, // wrapped, and the emoji drawn another way
		"[Pasted text #1]":         true,
		"failing tests":            false,
		"fix the":                  false,
		"hifix the failing tests":  false,
		"":                         false,
	} {
		if got := showsAll(" fix the failing tests 👩‍💻 ")(draft); got != want {
			t.Errorf("%q: got %v", draft, got)
		}
	}
}

func TestShowsEnd(t *testing.T) {
	for draft, want := range map[string]bool{"one": false, "one two": false, "one two three": true, "three": true, "one[Pasted Content 9 chars]": true} {
		if got := showsEnd("one\ntwo\nthree ", "one")(draft); got != want {
			t.Errorf("%q: got %v", draft, got)
		}
	}
}

func TestLeadOf(t *testing.T) {
	for text, want := range map[string]string{"\n ab\ncd": "\n a", "ééééééééééééééééé": "éééééééééééééééé", "a\n\nbc": ""} {
		if got := leadOf(text); got != want {
			t.Errorf("leadOf(%q) = %q", text, got)
		}
	}
}
