# Runs a routed command in the directory where the session's last one ended.
# $1: the session. $2: if not empty, keep house. $3: the command.
_shunt_file=$HOME/.cache/shunt/cwd-$1
_shunt_save() {
	[ "$PWD" = "$_shunt_start" ] || { pwd >"$_shunt_file"; } 2>/dev/null ||
		echo "[shunt] cannot write $_shunt_file (is the disk full?), so the next command will NOT start in $PWD" >&2
	_shunt_start=$PWD
}
[ -d "${_shunt_file%/*}" ] || (umask 077 && mkdir -p "${_shunt_file%/*}") 2>/dev/null
if [ -n "$2" ]; then
	touch -c "$_shunt_file" 2>/dev/null
	[ -w "${_shunt_file%/*}" ] || echo "[shunt] cannot write $_shunt_file, so cd will not last between commands" >&2
	find "${_shunt_file%/*}" -name 'cwd-*' -mtime +30 -exec rm -f {} + 2>/dev/null
fi
if [ -f "$_shunt_file" ] && ! { IFS= read -r _shunt_start <"$_shunt_file" && cd "$_shunt_start"; } 2>/dev/null; then
	# A command that was meant for that directory must not run in another.
	rm -f "$_shunt_file"
	echo "[shunt] nothing was run: ${_shunt_start:-the directory of the last command} is gone, or could not be saved. The next command starts in $PWD." >&2
	exit 1
fi
_shunt_start=$PWD
trap _shunt_save EXIT
eval "set --; $3"
# The command may have set a trap of its own.
set -- $?
{ set +x; } 2>/dev/null
_shunt_save
exit "$1"
