"""Telling the model when the sandbox may have got in a command's way."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from openprogram_bash.sandbox.policy import Level
from openprogram_bash.sandbox.private import HIDDEN
from openprogram_bash.sandbox.probe import BACKEND

_WRITE_REFUSED = re.compile(r"Read-only file system|\bEROFS\b", re.IGNORECASE)
_NETWORK_REFUSED = re.compile(
    r"Network is unreachable|name resolution|Name or service not known|dns error"
    r"|Connection refused|(Failed to|Couldn't|Cannot) connect"
    r"|(Could not|unable to) resolve (?![\"'.]|module|path)"  # a bundler says so of an import
    r"|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED)\b",
    re.IGNORECASE,
)
_DENIED = re.compile(r"Permission denied|Operation not permitted|\b(EACCES|EPERM)\b")
_REFUSED = re.compile(rf"{_DENIED.pattern}|resource busy")
_MISSING = re.compile(r"No such file|ENOENT|MODULE_NOT_FOUND|ModuleNotFound")
_NAME = re.compile(r"[\w.-]+")
_MOST_NAMED = 5
_ABSENT = re.compile(r"command not found|(/home/|/Users/|/root/).*No such file")


@dataclass(frozen=True)
class Limits:
    level: Level
    foreign_owner: int  # of the project's folders, if root runs this; or 0
    unreadable: Sequence[str]  # the names of what the user's rules hide
    unchangeable: Sequence[str]  # the paths that they keep from changing

    def explain(self, command: str, output: str, code: int | None) -> list[str]:
        if refusal := self._tell_of_edit_rules(output):
            return [refusal]
        note = self._tell_of_read_rules(command, output, code != 0)
        return note if note and HIDDEN in output else note + self._advise(output, code)

    def _tell_of_edit_rules(self, output: str) -> str:
        refusals = " ".join(line for line in output.split("\n") if _WRITE_REFUSED.search(line))
        named = set(_NAME.findall(refusals))
        paths = [path for path in self.unchangeable if os.path.basename(path) in named]
        if "resource busy" in output:  # it may name only a folder, or a file's replacement
            paths = paths or list(self.unchangeable)
        if not paths:
            return ""
        asking = "If it is a rule to ask, a command that names the file is put to the user."
        return f"[The user's edit rules keep commands from changing {_listed(paths)}. {asking}]"

    def _tell_of_read_rules(self, command: str, output: str, failed: bool) -> list[str]:
        """With no advice on getting round them."""
        words = set(_NAME.findall(command))
        names, doubt = [name for name in self.unreadable if name in words], ""
        if not names and (HIDDEN in output or (failed and _MISSING.search(output))):
            names, doubt = list(self.unreadable), " That may or may not matter here."
        note = f"[The user's read rules hide {_listed(names)} from commands.{doubt}]"
        return [note] if names else []

    def _advise(self, output: str, code: int | None) -> list[str]:
        if not (cause := self._suspect(output, failed=code != 0)):
            return []
        wider = 'access="write" or "full"' if self.level == "read" else 'access="full"'
        return [f"[The sandbox may have blocked this: {cause}. If it is needed, ask with {wider}.]"]

    def _suspect(self, output: str, failed: bool) -> str:
        if failed and self.foreign_owner and _DENIED.search(output):
            return (
                f"the project belongs to user {self.foreign_owner},\n"
                "and root has no special rights in the sandbox.\n"
                "The user can run openprogram as that user, or chown the project"
            )
        if failed and output.startswith(f"{BACKEND.PROGRAM}: "):
            return "it couldn't be set up, so nothing ran"
        if HIDDEN in output:
            return "secret files are hidden"
        if _WRITE_REFUSED.search(output):
            if self.level == "read":
                return "only /tmp is writable"
            return "only the workspace and /tmp are writable, and not .git or its like"
        if failed and _NETWORK_REFUSED.search(output):
            return "it has no network, and each command has its own localhost"
        if failed and _REFUSED.search(output):
            return "it guards secrets, protected files and other programs"
        if failed and self.level == "read" and _ABSENT.search(output):
            return "the home folder is hidden, apart from programs on PATH"
        return ""


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)
