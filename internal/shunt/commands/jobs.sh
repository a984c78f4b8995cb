# Background jobs. $1: start, list, status or stop. $2: the job. $3: its command.
# A job is a process group, and files named after it: .cmd, .pid, .log and .exit.
dir=$HOME/.cache/shunt/jobs
j=$dir/$2

# The leader's arguments name the job, which tells it from a reuse of its pid.
running() {
	[ ! -e "$j.exit" ] && read -r pid 2>/dev/null <"$j.pid" &&
		{ tr '\0' ' ' <"/proc/$pid/cmdline" || ps -ww -o args= -p "$pid"; } 2>/dev/null | grep -qF -e "$j"
}

# Sets what systemd would call its state, so that scripts can read either.
examine() {
	status=0 code=1 result=success active=active state=exited
	if running; then
		code=0 state=running
	elif ! read -r status 2>/dev/null <"$j.exit" || [ "$status" = stopped ]; then
		status=15 code=2 result=signal active=failed state=failed
	elif [ "$status" != 0 ]; then
		result=exit-code active=failed state=failed
	fi
}

# Its group and, on Linux, all that it started and that has left the group.
members() {
	[ -z "$group" ] || { kill -0 "$group" 2>/dev/null && echo "$group"; }
	grep -laF -e "SHUNT_JOB=$j." /proc/[0-9]*/environ 2>/dev/null | cut -d / -f 3
}

case $1 in
start)
	(umask 077 && mkdir -p "$dir") || exit
	running && echo "$2 is still running; stop it, or choose another name" >&2 && exit 1
	rm -f "$j.exit" "$j.pid"
	export SHUNT_JOB="$j."
	printf '%s\n' "$3" >"$j.cmd" || exit
	shell=$(command -v bash || echo sh)
	leader='"$1" -lc "$2"; echo $? >"$0.exit"'
	if command -v setsid >/dev/null; then
		setsid sh -c "$leader" "$j" "$shell" " $3" >"$j.log" 2>&1 </dev/null &
		echo $! >"$j.pid"
	else
		bash --norc -c 'set -m; nohup sh -c "$@" >"$2.log" 2>&1 </dev/null & echo $! >"$2.pid"' - "$leader" "$j" "$shell" " $3"
	fi && echo "$j.log"
	;;
list)
	for j in "$dir"/*.cmd; do
		j=${j%.cmd}
		read -r command 2>/dev/null <"$j.cmd" || continue
		examine
		printf '%s.service loaded %s %s %s\n' "${j##*/}" "$active" "$state" "$command"
	done
	;;
*)
	if [ ! -e "$j.cmd" ]; then
		[ "$1" = stop ] || printf -- '----\nLoadState=not-found\n'
		echo "there is no job $2; --list shows them" >&2
		exit 1
	elif [ "$1" = status ]; then
		examine
		tail -n 60 "$j.log" | awk 1
		printf -- '----\nLoadState=loaded\nExecMainStatus=%s\nExecMainCode=%s\nResult=%s\nSubState=%s\n' "$status" "$code" "$result" "$state"
		exit
	fi
	group=
	running && group=-$pid
	for pause in 0.02 0.05 0.1 0.3 0.5 1 1; do
		left=$(members)
		[ -n "$left" ] || break
		[ $pause != 0.02 ] || kill -TERM $left 2>/dev/null
		sleep $pause
	done
	[ -z "$left" ] || kill -KILL $left 2>/dev/null
	[ -z "$group" ] || echo stopped >"$j.exit"
	echo "stopped $2"
	;;
esac
