# What ls, find and grep share, after the prelude.
[ -e "$f" ] || fail "Path not found: $f"
PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin:$HOME/.pi/agent/bin

enter() {
	[ -d "$f" ] || fail "Not a directory: $f"
	{ [ -r "$f" ] && cd "$f"; } 2>/dev/null || fail "Cannot read directory: $f"
}

list() {
	enter
	for name in .* *; do
		case $name in . | ..) continue ;; esac
		if [ -d "$name" ]; then
			printf '%s/\0' "$name"
		elif [ -e "$name" ]; then
			printf '%s\0' "$name"
		fi
	done
}

# The arguments are fd's.
find_files() {
	enter
	fd=$(command -v fd || command -v fdfind) || fail 'fd is not installed on this host; install it (apt install fd-find, or brew install fd)'
	top=$PWD
	while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
	# Outside a repository, .gitignore counts only with an option that older releases lack.
	[ -z "$top" ] && "$fd" --no-require-git --version >/dev/null 2>&1 && set -- --no-require-git "$@"
	"$fd" "$@"
}

# $1: how many lines to keep. The rest are rg's.
search() {
	command -v rg >/dev/null || fail 'rg is not installed on this host; install it (apt install ripgrep, or brew install ripgrep)'
	most=$1 within=.
	shift
	if [ -d "$f" ]; then enter; else within=./${f##*/} f=${f%/*}/ && cd "$f" || exit; fi
	rg "$@" "$within" | head -n "$most"
}
