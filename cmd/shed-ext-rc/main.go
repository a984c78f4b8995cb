// Command shed-ext-rc starts coding agents in tmux, and watches and steers them.
package main

import (
	"os"

	"shed-ext-rc/internal/cli"
)

func main() {
	os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
