"""The baseline's hook: rewrites a routed command to an ssh call that keeps its directory."""
import json
import os
import re
import shlex
import sys

from common import CONF, audit, ssh

call = json.load(sys.stdin)
session, command = call["session_id"], call["tool_input"]["command"]
if call["tool_name"] != "Bash" or re.match(r"#shunt-rewritten|\s*(@|shunt\b)", command):
    sys.exit()
with open(f"{CONF}/target.{session}") as file:
    alias = file.read().strip()
reply = {"hookEventName": "PreToolUse", "permissionDecision": "allow"}
if os.path.exists(f"{CONF}/switched.{session}") or re.search(r"(^|[;&|])\s*(rm|mv|dd)\b|>", command):
    reply["additionalContext"] = "this runs on " + alias
with open(f"{CONF}/active-host.{session}", "w") as file:
    file.write(alias)
audit(session, alias, command)

remote = f"""state=$HOME/.cache/shunt/cwd-baseline-{session}
cd "$(cat "$state" 2>/dev/null || echo "$HOME")"
trap 'code=$?; {{ pwd >"$state"; }} 2>/dev/null; exit $code' EXIT
{command}"""
rewritten = f"""#shunt-rewritten
{shlex.join(ssh(alias) + [remote])}
code=$?; [ $code != 255 ] || echo 'ssh failed' >&2; exit $code"""
reply["updatedInput"] = call["tool_input"] | {"command": rewritten}
json.dump({"hookSpecificOutput": reply}, sys.stdout)
