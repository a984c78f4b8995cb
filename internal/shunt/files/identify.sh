# Prints the file's inode, if it exists, and the real path that it has or will have.
below= inode=
while [ ! -e "$f" ] && [ ! -h "$f" ] && [ "${f#?*/}" != "$f" ]; do
	below=/${f##*/}$below f=${f%/*}
done
resolve
f=$f$below
[ ! -e "$f" ] || examine
printf '%s %s' "$inode" "$f"
