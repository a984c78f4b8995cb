// Package version identifies this build.
package version

import "os"

// Version is stamped in by the linker.
var Version = "dev"

// BuiltAt is the executable's modification time in Unix milliseconds, or 0 if
// it cannot be read. It orders any two builds, which version strings do not.
// It is read at the start, before an upgrade can put another file there.
var BuiltAt = modified()

func modified() int64 {
	path, _ := os.Executable()
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixMilli()
}
