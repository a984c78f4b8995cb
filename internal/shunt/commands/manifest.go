package commands

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/userfile"
)

// manifest has the files that are checked out, by the real path of the local copy.
type manifest map[string]origin

type origin struct {
	Host    string `json:"host"`
	Remote  string `json:"remote"`
	BaseSHA string `json:"base_sha"`
}

func (a *app) checkoutDir() string  { return filepath.Join(a.dir, "checkouts") }
func (a *app) manifestPath() string { return filepath.Join(a.checkoutDir(), "manifest.json") }

func (a *app) readManifest() (manifest, error) {
	data, err := os.ReadFile(a.manifestPath())
	if errors.Is(err, fs.ErrNotExist) {
		return manifest{}, nil
	}
	var m manifest
	if err == nil {
		err = json.Unmarshal([]byte(text.WithoutBOM(string(data))), &m)
	}
	if err == nil && m == nil {
		err = errors.New("it is not an object")
	}
	if err != nil {
		return nil, usage("cannot read %s: %w; mend it, or delete it to stop tracking every checkout", a.manifestPath(), err)
	}
	return m, nil
}

// changeManifest saves what change does, unless that fails.
func (a *app) changeManifest(ctx context.Context, change func(manifest) error) error {
	unlock, err := userfile.Lock(ctx, a.manifestPath()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	m, err := a.readManifest()
	if err != nil {
		return err
	}
	if err := change(m); err != nil {
		return err
	}
	data, _ := json.MarshalIndent(m, "", "  ")
	return userfile.Write(a.manifestPath(), append(data, '\n'), 0o600)
}

// realPath is a key of the manifest. The file need not exist.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
