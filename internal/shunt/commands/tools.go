package commands

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"shed-ext-rc/pi"
)

// mcp becomes the server, which is installed beside this program.
func (*app) mcp(_ context.Context, args []string) error {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return err
	}
	server := filepath.Join(filepath.Dir(self), "shunt-mcp")
	err = syscall.Exec(server, append([]string{server}, args...), os.Environ())
	return fmt.Errorf("cannot run %s (%w); it comes with shunt, and belongs in the same directory", server, err)
}

func (a *app) piExtension(context.Context, []string) error {
	a.printf("%s", pi.Extension)
	return nil
}
