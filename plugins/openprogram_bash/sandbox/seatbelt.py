"""A policy as a profile for sandbox-exec, on macOS. It has never been run on a Mac."""

from pathlib import Path

from openprogram_bash.sandbox.policy import Policy
from openprogram_bash.sandbox.private import PrivateFolders

PROGRAM = "sandbox-exec"
MISSING = "sandbox-exec is missing: put /usr/bin on PATH, then run /sandbox."
BROKEN = "sandbox-exec can't start ({cause}): start the worker outside any other sandbox."
_BASE = """\
(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow system-socket (socket-domain AF_UNIX))
"""
TRIAL = ("-p", _BASE)
COVERS_FILES = False  # a hidden one can't be opened
# Later rules win. A hidden folder's metadata stays readable, as paths through it must resolve.
_RULES = {
    "hide": "(deny file-read-data file-write* {0})",
    "read": "(allow file-read-data {0}) (deny file-write* {0})",
    "write": "(allow file-read-data file-write* {0})",
}


def temp_inside(private: PrivateFolders) -> Path:
    return private.temp


def arguments(policy: Policy, private: PrivateFolders, cwd: Path) -> list[str]:
    """There is no private loopback here, and the host's has other programs on it: so none."""
    rights = sorted((policy.rights | {private.temp: "write"}).items())
    rules = [_RULES[right].format(_under(path)) for path, right in rights]
    rules.append(f"(allow network-bind network-inbound network-outbound {_under(private.temp)})")
    return ["-p", _BASE + "\n".join(rules)]


def _under(path: Path) -> str:
    escaped = str(path).replace("\\", "\\\\").replace('"', '\\"')
    return f'(subpath "{escaped}")'
