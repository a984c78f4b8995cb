"""What the baseline's hook and CLI share: shunt's own configuration and audit log."""
import os
import time
import tomllib

CONF = os.path.expanduser("~/.config/shunt")


def settings():
    with open(CONF + "/shunt.toml", "rb") as file:
        return tomllib.load(file)


def ssh(alias):
    # The client itself: the rig's wrapper would cost each call a shell.
    return [os.environ["BASELINE_SSH"], "-F", os.environ["BASELINE_SSH_CONFIG"], settings()["hosts"][alias]]


def audit(session, alias, command):
    with open(CONF + "/audit.log", "a") as log:
        log.write("%s sid=%s host=%s :: %s\n" % (time.strftime("%FT%T"), session, alias, command.replace("\n", "\\n")))
        if log.tell() > settings().get("audit", {}).get("trim_at_mb", 100) * 1e6:
            raise SystemExit("the audit log is full")
