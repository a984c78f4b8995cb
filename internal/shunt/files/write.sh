# $1: a name for the temporary file. $2: the hash that the file must have, if any.
# $3, $4: the size and hash of stdin. $5: the size of the result. The rest, if any,
# assembles it: triples of "old" or "new" (stdin), an offset and a length.
# Prints "conflict", or the new hash, the hash found afterwards, and any warnings.
name=$1 base=$2 sent=$3 expected=$4 total=$5 warnings= syncing= in_place=
shift 5
[ -n "$base" ] || [ -d "${f%/*}/" ] || mkdir -p "${f%/*}" || exit
resolve
if [ -e "$f" ] || [ -n "$base" ]; then
	examine
	[ -w "$f" ] || fail "$f: Permission denied"
	umask 077
fi
t=${f%/*}/$name had=${size-0} size=$total
trap 'rm -f "$t" "$t.in"' EXIT
trap 'exit 129' HUP INT TERM PIPE
# This is no failure of the channel's, as all of stdin has been read.
conflict() { echo conflict && exit; }

# BSD's head refuses to take no bytes.
if [ "$sent" = 0 ]; then true >"$t"; else head -c "$sent" >"$t"; fi || exit
check_upload() { [ "$h" = "$expected" ] || fail 'the upload did not arrive whole'; }
spliced=$#
if [ $spliced != 0 ]; then
	sha "$t"
	check_upload
	mv "$t" "$t.in" || exit
	while [ $# != 0 ]; do
		[ "$1" = old ] && from=$f || from=$t.in
		tail -c "+$(($2 + 1))" "$from" | head -c "$3" >>"$t" || exit
		shift 3
	done
	rm "$t.in"
fi
has_acl() {
	case $(ls -ld "$f") in ??????????+*) return 0 ;; esac
	[ -n "$(getfacl -s "$f" 2>/dev/null)" ] # busybox's ls does not tell
}
# Gives the new file all that a rename would take from the old, if it can.
inherit() {
	[ "$links" = 1 ] || return
	{ [ -O "$f" ] && [ -G "$f" ] && [ -G "$t" ]; } || chown "$owner" "$t" 2>/dev/null || return
	# A mode alone would hand an ACL's rights to the group. Only GNU's cp copies one.
	cp --attributes-only --preserve=mode,xattr "$f" "$t" 2>/dev/null || { ! has_acl && chmod "$mode" "$t"; }
}
[ -z "${links-}" ] || inherit || in_place=yes
[ $spliced = 0 ] || [ $(($(wc -c <"$t"))) = "$total" ] || conflict
# Here and below, the hash is taken while the disk is busy.
sync "$t" &
sha "$t"
wait $! || exit
[ $spliced != 0 ] || check_upload
new=$h

lock
[ ! -e "$voided/$name" ] || exit
if [ -n "$base" ]; then
	sha "$f"
	[ "$h" = "$base" ] || conflict
fi
if [ -n "$in_place" ]; then
	cut_to() { dd if=/dev/null of="$f" bs=1 seek="$1" 2>/dev/null; }
	mv "$t" "$t.whole" || exit
	t=$t.whole
	# It grows first, so that a full disk shows while that can be undone.
	tail -c "+$((had + 1))" "$t" >>"$f" || { cut_to "$had" && exit 1; }
	trap - EXIT
	cat "$t" 1<>"$f" && cut_to "$total" || fail "$f may be incomplete; its new content is in $t" 25
	[ ${#mode} -le 3 ] || chmod "$mode" "$f" 2>/dev/null # writing clears setuid
	sync "$f"
	rm "$t"
else
	mv -f "$t" "$f" || exit
	trap - EXIT
	sync "${f%/*}/" 2>/dev/null &
	syncing=$!
fi
found=$(sha "$f" && echo "$h") || found=-
[ -z "$syncing" ] || wait "$syncing" || warnings="could not sync the directory, so a crash may undo this"
echo "$new $found $warnings"
