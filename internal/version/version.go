// Package version identifies this build.
package version

import (
	"os"
	"sync"
)

// Version is stamped in by the linker.
var Version = "dev"

// BuiltAt is the executable's modification time in Unix milliseconds, or 0 if
// it cannot be read. It orders any two builds, which version strings do not.
var BuiltAt = sync.OnceValue(func() int64 {
	path, err := os.Executable()
	if err != nil {
		return 0
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMilli()
})
