package shunt

import (
	"encoding/binary"
	"os"
	"syscall"
	"testing"
)

// sharedWithOneUser is the kernel's form of user::rw user:ID:rw group::- mask::rw other::-.
const sharedWithOneUser = "\x02\x00\x00\x00" +
	"\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x06\x00\x00\x00\x00\x00" + "\x04\x00\x00\x00\xff\xff\xff\xff" +
	"\x10\x00\x06\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

func TestAnEditKeepsTheACL(t *testing.T) {
	t.Parallel()
	const acl = "system.posix_acl_access"
	// Each is the host's PATH.
	for name, tools := range map[string]string{"GNU": "$PATH", "another cp": "~/.cp:$PATH", "busybox": "~/.applets"} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t)
			p.exits(p.far.Exec("", "sh", "-ec", `mkdir .cp .applets; busybox --install -s .applets; ln -s ../.applets/cp .cp
				getfacl=$(command -v getfacl); ln -sf "$getfacl" .applets`), 0, "")
			p.ssh.SetLogin("PATH="+tools, "sh")
			path := p.far.WriteFile("f", "a=1")
			entries := []byte(sharedWithOneUser)
			// In a user namespace, only our own id can be named.
			binary.LittleEndian.PutUint32(entries[16:], uint32(os.Geteuid()))
			p.check(syscall.Setxattr(path, acl, entries, 0))
			p.must("edit", "@web", "f", "1", "22")
			kept := make([]byte, len(entries))
			_, err := syscall.Getxattr(path, acl, kept)
			p.check(err)
			p.equal("the file", []any{read(path), kept, names(p.far.Home)}, []any{"a=22", entries, []string{"f"}})
		})
	}
}
