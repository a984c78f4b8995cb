package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"shed-ext-rc/e2e/model"
)

// A stage is a throwaway account. Nothing on it reaches the user's own.
type stage struct {
	root  string
	env   []string
	model *model.Server
}

func (s *stage) set(binary, codex string) (err error) {
	// Not $TMPDIR: on macOS that leaves too little room for a socket's path.
	if s.root, err = os.MkdirTemp("/tmp", "demo"); err != nil {
		return err
	}
	if s.root, err = filepath.EvalSymlinks(s.root); err != nil {
		return err
	}
	home, bin := filepath.Join(s.root, "home"), filepath.Join(s.root, "bin")
	for _, dir := range []string{"bin", "tmp", "home/api"} {
		if err := os.MkdirAll(filepath.Join(s.root, dir), 0o700); err != nil {
			return err
		}
	}
	// A version manager's shim would not find node under another HOME.
	node, err := exec.Command("node", "--print", "process.execPath").Output()
	if err != nil {
		return err
	}
	for name, target := range map[string]string{"shed-ext-rc": binary, "codex": codex, "node": strings.TrimSpace(string(node))} {
		target, _ = filepath.Abs(target)
		if err := os.Symlink(target, filepath.Join(bin, name)); err != nil {
			return err
		}
	}
	if s.model, err = model.Start(); err != nil {
		return err
	}
	if _, err := s.model.ConfigureCodex(home); err != nil {
		return err
	}
	port, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.env = []string{
		"HOME=" + home, "PATH=" + bin + ":" + os.Getenv("PATH"), "TERM=" + os.Getenv("TERM"), "SHELL=/bin/bash",
		"TMPDIR=" + s.root + "/tmp", "TMUX_TMPDIR=" + s.root, "SHED_RC_HUB_ADDR=" + port.Addr().String(),
	}
	return errors.Join(port.Close(), os.WriteFile(filepath.Join(home, "api", "main.go"), []byte("package main\n"), 0o600))
}

func (s *stage) run(ctx context.Context, command string) error {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = s.env, s.root, os.Stdout, os.Stderr
	return cmd.Run()
}

// strike ends and removes whatever was set up.
func (s *stage) strike() (err error) {
	if s.env != nil {
		err = s.run(context.Background(), `for name in $(tmux list-sessions -F '#S' 2>/dev/null); do shed-ext-rc kill "${name#rc-}"; done; shed-ext-rc serve --stop`)
	}
	if s.model != nil {
		err = errors.Join(err, s.model.Close())
	}
	return errors.Join(err, os.RemoveAll(s.root))
}
