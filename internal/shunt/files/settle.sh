# $1: the temporary file of a write whose reply was lost. Voids that write, whether
# it is under way or has yet to arrive. Prints the file's hash, if it exists.
{ umask 077 && mkdir -p "$voided" && true >"$voided/$1" && find "$voided" -type f -mtime +1 -exec rm -f {} +; } 2>/dev/null
resolve
lock
t=${f%/*}/$1
rm -f "$t" "$t.in" || exit
[ ! -e "$t.whole" ] || fail "$f may be incomplete; its new content is in $t.whole" 25
[ -e "$f" ] || exit 0
examine
sha "$f"
echo "$h"
