# $1: the size limit. $2, $3: a line to look for, if any, and its context in lines.
# Prints the path, its inode, size and hash, each ended by NUL, and then the file.
# With a hash, only the lines around the matches follow.
resolve
examine
[ "$size" -le "$1" ] || fail "$size" 27
[ -r "$f" ] || fail "$f: Permission denied"
printf '%s\0' "$f" "$inode" "$size"
# Other greps lack byte offsets, or get them wrong in binary files.
if [ -n "$2" ] && [ "$size" -gt 262144 ] && case $(grep --version 2>&1) in *'(GNU grep)'*) ;; *) false ;; esac then
	sha "$f"
	printf '%s\0' "$h"
	LC_ALL=C grep -abnF -C "$3" -e "$2" "$f" | head -c 1048576
else
	printf '\0'
	cat "$f"
fi
