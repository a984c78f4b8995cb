// Package bench times the real binary, on real tmux, with stand-ins for the
// agents. It ends with one table, and fails on a wrong result but never on a time.
//
//	make bench
//	make bench BENCH=speed/sessions=200/list
//	make bench BENCH=lanes
//
// The groups are speed, lanes, commands, routes, approvals, gateway, shunt and
// tools. A time is a median unless its row says otherwise, and a MB is 2^20 bytes.
package bench
