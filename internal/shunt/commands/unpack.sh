# Unpacks the tar on stdin where rsync would have put it. $1: the destination.
# $2: the name of the one thing in it, or "." for a directory's contents.
# Nothing is moved into place until all has arrived.
case $1 in */) mkdir -p "$1" || exit ;; esac
near=$1
[ -d "$near" ] || near=${1%/*}/
t=$(mktemp -d "$near/.shunt-XXXXXX") || exit
trap 'chmod -R u+rwx "$t"; rm -rf "$t"' EXIT
trap 'exit 129' HUP INT TERM PIPE
mkdir "$t/in" && cat >"$t/tar" || exit
[ "$(tail -c 4 "$t/tar")" = done ] || exit 23
tar -xpof "$t/tar" -C "$t/in" || exit
find "$t/in" -type d ! -perm -700 -exec chmod u+rwx {} \;
if [ ! -d "$1" ] && { [ -h "$t/in/$2" ] || [ ! -d "$t/in/$2" ]; }; then
	mv -f "$t/in/$2" "$1"
	exit
fi
mkdir -p "$1" && to=$(cd "$1" && pwd) && (cd "$t/in" && find . ! -name . -exec sh -c '
	for p; do
		if [ -d "$p" ] && [ ! -h "$p" ]; then
			[ -d "$0/$p" ] || mkdir -m "$(stat -c %a "$p" 2>/dev/null || stat -f %Lp "$p")" "$0/$p"
		elif [ -d "$0/$p" ]; then
			echo "$0/$p is a directory" >&2 && false
		else
			mv -f "$p" "$0/$p"
		fi || exit
	done' "$to" {} +)
