# What the scripts about a file share. $1 is its path, and becomes $f.
case $1 in
'~' | '~/'*) f=$HOME${1#?} ;;
/*) f=$1 ;;
*) f=./$1 ;;
esac
shift
# Names the writes that their caller has given up on.
voided=$HOME/.cache/shunt/voided

fail() {
	printf '%s\n' "$1" >&2
	exit "${2-1}"
}

# The usual file needs no process. The dot keeps a name's final newline.
resolve() {
	if [ -f "$f" ] && [ ! -h "$f" ] && cd -P "${f%/*}/" 2>/dev/null; then
		f=${PWD%/}/${f##*/}
	else
		r=$(readlink -f "$f" 2>/dev/null && echo .) && f=${r%??}
	fi
}

# Sets $mode, $owner, $links, $size and $inode, with GNU's stat or BSD's.
examine() {
	[ -e "$f" ] || fail "$f: No such file or directory"
	[ -f "$f" ] || fail "$f: not a regular file"
	set -- $(stat -Lc '%a %u:%g %h %s %d:%i' "$f" 2>/dev/null || stat -Lf '%Mp%Lp %u:%g %l %z %d:%i' "$f")
	[ $# = 5 ] || fail 'this host has no stat command that shunt can use'
	mode=$1 owner=$2 links=$3 size=$4 inode=$5
}

# sha FILE. openssl is several times as fast, and slower to start.
sha() {
	if [ "${size-0}" -gt 1000000 ] && command -v openssl >/dev/null; then
		h=$(openssl dgst -sha256 -r <"$1")
	elif command -v sha256sum >/dev/null; then
		h=$(sha256sum <"$1")
	else
		h=$(shasum -a 256 <"$1" 2>/dev/null || sha256 <"$1")
	fi
	h=${h%% *}
	[ ${#h} = 64 ] || fail "cannot hash $1"
}

# Keeps our other writers out of the directory, where there is flock.
lock() {
	command -v flock >/dev/null && [ -r "${f%/*}/" ] && exec 9<"${f%/*}/" || return 0
	for pause in 0.002 0.01 0.02 0.05 0.05 0.1 0.1 0.2 0.2 0.5 0.5 1 1 1; do
		flock -n 9 2>/dev/null && return
		[ $? = 1 ] || return 0 # this filesystem has no locks
		sleep $pause
	done
	fail "another program holds a lock on ${f%/*}/"
}
