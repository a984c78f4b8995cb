"""The baseline's edit, sent to a new Python on the host for each call."""
import base64
import difflib
import hashlib
import json
import os
import sys
import tempfile

path, old, new = json.loads(base64.b64decode(sys.argv[1]))
path, old, new = os.path.realpath(path), old.encode(), new.encode()
with open(path, "rb") as file:
    before, info = file.read(), os.fstat(file.fileno())
base = hashlib.sha256(before).hexdigest()
if before.count(old) != 1:
    sys.exit("not one match")
after = before.replace(old, new)
sha = hashlib.sha256(after).hexdigest()
lines = [data.decode(errors="replace").splitlines(True) for data in (before, after)]
diff = "".join(difflib.unified_diff(*lines, path, path + " (edited)"))

descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path))
with open(descriptor, "wb") as file:
    file.write(after)
    file.flush()
    os.fchown(descriptor, info.st_uid, info.st_gid)
    os.fchmod(descriptor, info.st_mode)
    os.fsync(descriptor)
os.replace(temporary, path)
os.fsync(os.open(os.path.dirname(path), os.O_RDONLY))
with open(path, "rb") as file:
    verified = hashlib.sha256(file.read()).hexdigest() == sha
print(json.dumps({"status": "ok", "base_sha": base, "new_sha": sha, "verified": verified, "diff": diff}))
