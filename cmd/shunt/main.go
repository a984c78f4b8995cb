// Command shunt gives a local agent hands on a remote machine.
package main

import (
	"os"

	"shed-ext-rc/internal/shunt/commands"
)

func main() {
	os.Exit(commands.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
