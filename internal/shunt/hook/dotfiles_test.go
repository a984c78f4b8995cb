package hook

import "testing"

func TestCommandsThatReachDotfiles(t *testing.T) {
	for command, want := range map[string]bool{
		"cat .ssh/id_ed25519": true, "cd .aws": true, "head ./a/../.netrc": true, "cat <.env": true, "true | cat '.'s*/*": true,
		"grep -e x .netrc": true, "grep -rn KEY": true, "grep -A 3 --recursive KEY": true, "sudo grep -R KEY ./": true, "rg --hidden KEY": true,
		"grep -r KEY --exclude-dir node_modules": true, "grep -r -e KEY -e SECRET": true, "jq .auths .docker/config.json": true,
		"jq .name package.json": false, "grep '.*x' a.txt": false, "git add .gitignore": false, "source .venv/bin/activate": false,
		"cat src/main.go": false, "ls -la .": false, "go test ./...": false, "cat ../x /etc/.y ~/.z": false, "./configure": false,
		"grep -rn KEY src": false, "ps | grep KEY": false, "rg KEY": false, "cat app/.env": false,
	} {
		if got := parse(command).reachesDotfiles; got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
