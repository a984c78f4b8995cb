package userfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "settings.json")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func stat(t *testing.T, path string) fs.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("%s holds\n%q, want\n%q", filepath.Base(path), got, want)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	if got := stat(t, path).Mode().Perm(); got != want {
		t.Errorf("%s has mode %v, want %v", path, got, want)
	}
}

func wantEntries(t *testing.T, dir string, want ...string) {
	t.Helper()
	got, err := fs.Glob(os.DirFS(dir), "*")
	must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s holds %q, want %q", dir, got, want)
	}
}

func TestWriteCreates(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "hook")
	defer syscall.Umask(syscall.Umask(0o077))
	must(t, Write(path, nil, 0o755))
	wantContent(t, path, "")
	wantMode(t, path, 0o755)
	wantMode(t, dir, 0o700)
	wantEntries(t, dir, "hook")
}

func TestWriteReplacesOnlyWhatDiffers(t *testing.T) {
	path := tempFile(t, "old")
	must(t, os.Chmod(path, 0o664))
	before := stat(t, path)

	must(t, Write(path, []byte("old"), 0o600))
	if !os.SameFile(before, stat(t, path)) {
		t.Error("the same content was rewritten")
	}
	must(t, Write(path, []byte("new"), 0o600))
	if os.SameFile(before, stat(t, path)) {
		t.Error("written in place, so a reader could see half of it")
	}
	wantContent(t, path, "new")
	wantMode(t, path, 0o664)
}

func TestWriteFollowsSymlinks(t *testing.T) {
	for _, tt := range []struct {
		name       string
		links      map[string]string // a leading slash is the test's directory
		path, want string
	}{
		{"existing", map[string]string{"l": "a/b/old"}, "l", "a/b/old"},
		{"dangling", map[string]string{"l": "x/y/new"}, "l", "x/y/new"},
		{"absolute chain", map[string]string{"l": "/a/m", "a/m": "b/new"}, "l", "a/b/new"},
		{"dangling directory", map[string]string{"l": "x/y/"}, "l/new", "x/y/new"},
		{"up from a linked directory", map[string]string{"d": "a/b", "a/b/l": "../new"}, "d/l", "a/new"},
		{"up through a link", map[string]string{"d": "a/b", "l": "d/../new"}, "l", "a/new"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			t.Chdir(dir)
			must(t, Write("a/b/old", []byte("old"), 0o600))
			for name, target := range tt.links {
				if filepath.IsAbs(target) {
					target = dir + target
				}
				must(t, os.Symlink(target, name))
			}
			must(t, Write(tt.path, []byte("new"), 0o600))
			wantContent(t, tt.want, "new")
			for name := range tt.links {
				if stat(t, name).Mode().Type() != fs.ModeSymlink {
					t.Errorf("%s is no longer a link", name)
				}
			}
		})
	}
}

func TestWriteRefusesWhatIsNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Mkdir("dir", 0o700))
	must(t, syscall.Mkfifo("fifo", 0o600))
	must(t, os.Symlink("loop", "loop"))
	must(t, os.Symlink("missing/../maze", "maze"))
	names := []string{"dir", "fifo", "loop", "maze"}
	for _, name := range names {
		if err := Write(name, []byte("x"), 0o600); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("Write(%q) = %v, want an error that names it", name, err)
		}
	}
	wantEntries(t, ".", names...)
}
