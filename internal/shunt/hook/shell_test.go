package hook

import (
	"strings"
	"testing"
)

var irreversibles = map[string]string{
	"ls; sudo -u app env A=1 /bin/rm -rf x": "rm", "find . | xargs -n 1 mv": "mv", "echo $(mkfs.ext4 x)": "mkfs", "chmod -fR 0 .": "chmod -R",
	"git reset --hard": "git --hard", "docker system prune": "docker prune", "find . -delete": "find -delete", "echo x >f": ">",
	"echo 'a; rm b'": "", "grep rm f >>g 2>/dev/null >&2": "", "chmod -r f": "", "command -v rm": "", "git commit -m 'clean up'": "",
}

func TestIrreversible(t *testing.T) {
	for command, want := range irreversibles {
		if got := parse(command).irreversible; got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for command := range irreversibles {
		f.Add(command)
		f.Add("shunt run @a " + command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		if l := parse(command); l.isOneShuntCall && parse(command+"\n;\nid").isOneShuntCall && !strings.Contains(command, "<<") {
			t.Errorf("%q swallows a command after it", command)
		}
	})
}
