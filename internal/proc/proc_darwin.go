package proc

import "golang.org/x/sys/unix"

// WrittenFiles returns nothing on macOS.
func WrittenFiles(pid int) []string { return nil }

// Getenv returns nothing on macOS.
func Getenv(pid int, key string) string { return "" }

func lookup(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return fromKinfo(info), true
}

// candidates returns the whole table, which takes only one sysctl.
func candidates(int) []process {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	rows := make([]process, len(infos))
	for i := range infos {
		rows[i] = fromKinfo(&infos[i])
	}
	return rows
}

func fromKinfo(info *unix.KinfoProc) process {
	const zombie = 5 // SZOMB in sys/proc.h
	return process{
		id:     id{pid: int(info.Proc.P_pid), start: info.Proc.P_starttime.Nano()},
		parent: int(info.Eproc.Ppid),
		zombie: info.Proc.P_stat == zombie,
	}
}

func withEnv(map[string]string) []int { return nil }
