package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheHookLoadsNothingHeavy(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"github.com/modelcontextprotocol/go-sdk/mcp", "net/http", "image"} {
		if slices.Contains(strings.Fields(string(listed)), heavy) {
			t.Errorf("shunt imports %s, which every hook would pay for; it belongs in shunt-mcp", heavy)
		}
	}
}
