// Package capture records the fixtures in testdata from the pinned agents. Run
// it with "make fixtures" after changing a pin, and read the diff.
//
// A file in testdata/screens is an 80x24 pane: its title on the first line,
// then the output of "tmux capture-pane -p -e". A file in testdata/records is
// an agent's own account of a conversation, with long strings of boilerplate
// cut. In both, the home directory reads /home/user.
package capture
