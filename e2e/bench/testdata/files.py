"""One step of a baseline's file tool, run by a new Python on the host for each."""
import base64
import json
import os
import sys


def resolve(path):
    path = os.path.realpath(os.path.expanduser(path))
    return {"path": path, "inode": os.stat(path).st_ino if os.path.exists(path) else None}


def read(path):
    with open(path, "rb") as file:
        return {"data": base64.b64encode(file.read()).decode()}


def write(path, data):
    with open(path, "wb") as file:
        file.write(base64.b64decode(data))


def mkdir(path):
    os.makedirs(os.path.dirname(path), exist_ok=True)


def ls(path):
    return {"lines": sorted((entry.name + "/" * entry.is_dir() for entry in os.scandir(path)), key=str.lower)}


def search(path, programs, *args):
    # Here, so that the other steps do not pay for them.
    import shutil
    import subprocess

    program = next(filter(None, map(shutil.which, programs)))
    return subprocess.check_output([program, "--hidden", *args, "."], cwd=path, text=True).splitlines()


def find(path, pattern):
    return {"lines": [line[2:] for line in search(path, ["fd", "fdfind"], "--glob", "--", pattern)]}


def grep(path, pattern):
    matches = [e["data"] for e in map(json.loads, search(path, ["rg"], "--json", "--", pattern)) if e["type"] == "match"]
    return {"lines": ["%s:%d: %s" % (m["path"]["text"][2:], m["line_number"], m["lines"]["text"].rstrip()) for m in matches]}


request = json.load(sys.stdin)
print(json.dumps(globals()[request.pop("step")](**request)))
