# $1: the temporary file of a write whose reply was lost. Without it, that write
# can no longer land. Prints the file's hash, if it exists.
resolve
lock
rm -f "${f%/*}/$1" "${f%/*}/$1.in" || exit
[ -e "$f" ] || exit 0
examine
sha "$f"
echo "$h"
