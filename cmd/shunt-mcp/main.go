// Command shunt-mcp is what `shunt mcp` runs. It is a program of its own so that
// the hook, which starts for every tool call, does not load the MCP SDK.
package main

import (
	"os"

	"shed-ext-rc/internal/shunt/tools"
)

func main() {
	os.Exit(tools.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
