package shell

import (
	"testing"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/lanes/lanetest"
)

func TestRead(t *testing.T) {
	for _, c := range []struct {
		screen, foreground string
		x, y               int
		waiting, draft     bool
	}{
		{"[shed:t] ~ $ ", "bash", 13, 0, true, false},
		{"me@box:~$ half a thou", "bash", 21, 0, false, true},
		{"me@box:~$ echo ", "bash", 15, 0, false, true},
		{"me@box:~$ a line that wra\nps", "bash", 2, 1, false, true},
		{"me@box:~$ sleep 9\n", "bash", 0, 1, false, false},
		{"➜  api ", "bash", 7, 0, false, false},
		{"name:", "bash", 5, 0, false, false},
		{"copied 50%", "cp", 10, 0, false, false},
	} {
		pane := &lanes.Pane{Screen: lanes.ParseScreen(c.screen), Foreground: c.foreground}
		pane.Cursor.X, pane.Cursor.Y = c.x, c.y
		if r := (Agent{}).Read(pane); r.Waiting != c.waiting || (r.Composer.Draft != "") != c.draft {
			t.Errorf("%q: waiting %v, draft %q", c.screen, r.Waiting, r.Composer.Draft)
		}
	}
}

func FuzzScreen(f *testing.F) {
	lanetest.FuzzScreens(f, Agent{}, "", "\nme@box:~$ ls\nfile\nme@box:~$ ")
}
