package rig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const productName = "shed-ext-rc"

// Binary returns the path of the product, built once per run and alone in its
// directory. It has the race detector if the tests do.
func Binary(tb testing.TB) string {
	tb.Helper()
	return built(tb, buildProduct)
}

// Shunt is Binary for shunt, which has shunt-mcp beside it.
func Shunt(tb testing.TB) string {
	tb.Helper()
	return built(tb, buildShunt)
}

func built(tb testing.TB, build func() (string, error)) string {
	tb.Helper()
	requireMain(tb)
	path, err := build()
	check(tb, err)
	return path
}

// ModuleRoot returns the directory that holds go.mod.
func ModuleRoot(tb testing.TB) string {
	tb.Helper()
	root, err := findModuleRoot()
	check(tb, err)
	return root
}

var findModuleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("go env GOMOD: %w", err)
	}
	return filepath.Dir(strings.TrimSpace(string(out))), nil
})

var (
	buildProduct = sync.OnceValues(func() (string, error) { return build(productName) })
	buildShunt   = sync.OnceValues(func() (string, error) { return build("shunt", "shunt-mcp") })
)

func build(name string, companions ...string) (string, error) {
	root, err := findModuleRoot()
	if err != nil {
		return "", err
	}
	path := filepath.Join(runDir, "product-"+name, name)
	flags, cgo := []string{"build", "-o", filepath.Dir(path) + "/"}, "CGO_ENABLED=0"
	if raceEnabled {
		flags, cgo = append(flags, "-race"), "CGO_ENABLED=1"
	}
	for _, program := range append(companions, name) {
		flags = append(flags, "./cmd/"+program)
	}
	cmd := exec.Command("go", flags...)
	cmd.Dir = root
	cmd.Env = append(os.Environ(), cgo)
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return path, errors.Join(dependOn(root, "go.mod"), dependOn(root, "cmd"), dependOn(root, "internal"))
}

// dependOn makes go test forget a cached result when the tree changes. The
// cache tracks what a test looks at, but not what its subprocesses do.
func dependOn(root, tree string) error {
	return filepath.WalkDir(filepath.Join(root, tree), func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			_, err = os.Stat(path)
		}
		return err
	})
}
