package hook

import "testing"

func TestCommandsThatReachDotfiles(t *testing.T) {
	for command, want := range map[string]bool{
		"cat .ssh/id_ed25519": true, "cd .aws": true, "head ./a/../.netrc": true, "cat <.env": true, "true | cat '.'s*/*": true,
		"grep --file=.netrc x": true, "grep -rn KEY": true, "grep -A 3 --recursive KEY": true, "sudo grep -R KEY ./": true, "rg --hidden KEY": true,
		"cat src/main.go": false, "ls -la .": false, "go test ./...": false, "cat ../x /etc/.y ~/.z": false, "./configure": false,
		"grep -rn KEY src": false, "ps | grep KEY": false, "rg KEY": false, "cat app/.env": false,
	} {
		if got := parse(command).reachesDotfiles; got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
