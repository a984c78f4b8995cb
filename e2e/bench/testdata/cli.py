"""The baseline's CLI: one ssh call for each of run, read and edit."""
import base64
import json
import os
import shlex
import subprocess
import sys

from common import audit, ssh

verb, alias, args = sys.argv[1], sys.argv[2].lstrip("@"), sys.argv[3:]
if verb != "read":
    audit("cli", alias, f"[{verb}] {args[0]}")
if verb == "edit":
    request = base64.b64encode(json.dumps(args).encode()).decode()
    with open(os.path.dirname(__file__) + "/edit.py") as helper:
        sys.exit(subprocess.call(ssh(alias) + [shlex.join([sys.executable, "-", request])], stdin=helper))
sys.exit(subprocess.call(ssh(alias) + [args[0] if verb == "run" else shlex.join(["cat", "-n", args[0]])]))
