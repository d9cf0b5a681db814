"""A policy as arguments for bubblewrap, on Linux."""

import os
from pathlib import Path

from openprogram_bash.sandbox.policy import Policy, Right
from openprogram_bash.sandbox.private import PrivateFolders

PROGRAM = "bwrap"
MISSING = "bubblewrap is missing: install it with your package manager, then run /sandbox."
BROKEN = "bubblewrap can't start ({cause}): allow it user namespaces, then run /sandbox."
# No --new-session or --die-with-parent: the command has no terminal, and has a lifeline.
_ISOLATION = ("--unshare-all", "--cap-drop", "ALL")
_DEVICES = ("--dev", "/dev", "--proc", "/proc")
TRIAL = (*_ISOLATION, "--ro-bind", "/", "/", *_DEVICES)
COVERS_FILES = True  # a hidden one reads as another
_TEMP = Path("/tmp")


def temp_inside(private: PrivateFolders) -> Path:
    return _TEMP


def arguments(policy: Policy, private: PrivateFolders, cwd: Path) -> list[str]:
    words: list[str | Path] = [*TRIAL]
    seals: list[str | Path] = []
    for path, right in sorted(policy.rights.items()):  # so a folder comes before what it holds
        if path == _TEMP.resolve() and right == "hide":
            words += ["--bind", private.temp, path]
        elif _changes_nothing(path, right, policy) or not os.path.exists(path):
            continue
        elif right != "hide":
            words += ["--bind" if right == "write" else "--ro-bind", path, path]
        elif path.is_dir():
            words += ["--tmpfs", path]
            seals += ["--remount-ro", path]
        else:
            words += ["--ro-bind", private.placeholder, path]
    for path, stand_in in policy.stand_ins.items():
        if policy.right(path) == "read":
            words += ["--ro-bind", stand_in, path]
    return [*map(str, (*words, *seals, "--chdir", cwd, "--"))]


def _changes_nothing(path: Path, right: Right, policy: Policy) -> bool:
    if right == "hide" and path.is_relative_to(_TEMP) and path == policy.home:
        return False  # or it would be a writable folder of the private /tmp
    return right != "write" and right == policy.right(path.parent)
