# What ls, find and grep share, after the prelude. Stdin is the channel's, and failure
# shows on stderr alone, as a status would use the channel up.
exec 3<&0 </dev/null
watcher=
trap '[ -z "$watcher" ] || { kill -s KILL $watcher; wait $watcher; } 2>/dev/null; exit 0' EXIT
[ -e "$f" ] || fail "Path not found: $f"
PATH=$PATH:/opt/homebrew/bin:/usr/local/bin:/home/linuxbrew/.linuxbrew/bin:$HOME/.pi/agent/bin

enter() {
	[ -d "$f" ] || fail "Not a directory: $f"
	{ [ -r "$f" ] && cd "$f"; } 2>/dev/null || fail "Cannot read directory: $f"
}

# Nothing is sent before the reply, so the read ends only if the caller has left.
die_with_caller() {
	{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &
	watcher=$!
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

# $1: the pattern. The rest are fd's.
find_files() {
	enter
	die_with_caller
	pattern=$1
	shift
	# fd matches the whole real path, where the directories above must play no part.
	literal() { (cd -P "$1" && printf %s/ "${PWD%/}" | sed 's/[][\\*?{}]/\\&/g'); }
	case $pattern in
	'~/'*) pattern=$(literal "$HOME")${pattern#??} ;;
	[!/]*/*) pattern=$(literal .)$pattern ;;
	esac
	fd=$(command -v fd || command -v fdfind) || fail 'fd is not installed on this host; install it (apt install fd-find, or brew install fd)'
	top=$PWD
	while [ -n "$top" ] && [ ! -e "$top/.git" ]; do top=${top%/*}; done
	# Outside a repository, .gitignore counts only with an option that older releases lack.
	[ -z "$top" ] && "$fd" --no-require-git --version >/dev/null 2>&1 && set -- --no-require-git "$@"
	"$fd" "$@" -- "$pattern"
}

# $1: how many lines to keep. The rest are rg's.
search() {
	command -v rg >/dev/null || fail 'rg is not installed on this host; install it (apt install ripgrep, or brew install ripgrep)'
	most=$1 within=.
	shift
	if [ -d "$f" ]; then
		enter
	else
		[ -f "$f" ] || fail "$f: not a regular file"
		within=./${f##*/}
		cd "${f%/*}/" || exit
		# Or one NUL, as in a log after a crash, hides the matches.
		set -- --text "$@"
	fi
	die_with_caller
	rg "$@" "$within" | head -n "$most"
}
