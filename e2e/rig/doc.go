// Package rig gives a test a world of its own: a home directory, a tmux
// server, a hub port and, on request, real agents and a real sshd. Nothing in
// a world touches the user's sessions or files, so tests may run in parallel.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	func TestKickoff(t *testing.T) {
//		w := rig.New(t, rig.WithAgents(rig.Codex))
//		w.RunStdin("SAY:hello", "create", "--kind", "codex", "--slug", "a", "--prompt-stdin")
//		w.AwaitScreen("a", "• hello")
//	}
//
// Helpers fail the test instead of returning errors. A missing tool is a
// failure too, which "make setup" cures.
package rig
