"""What a shell line does, as far as a report cares: its checks, its writes and its dangers."""

import posixpath
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from openprogram.api import danger, plain_form, unwrap
from openprogram_report.runners import NAMES_A_CHECK, Check, Words, check_in

# Parsing is the slow part, so a line with none of these words is not parsed.
_RISKY = frozenset(
    {"rm", "-delete", "git", "dd", "mkfs", "mke2fs", "shred", "wipefs", "chmod", "chown", "chgrp"}
    | {"publish", "unpublish", "upload", "push", "release", "shutdown", "reboot", "halt"}
    | {"poweroff", "sudo", "su", "doas", "pkexec", "curl", "wget"}
)
_WORD = re.compile(r"[\w-]+")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_HIDES_EXIT = re.compile(r"[|;\n]|(?<![&>])&(?![&>])")
_NO_FINDING = ("Its shell syntax", "Which program")  # `danger` couldn't tell
_PREPARES = frozenset(("cd", "pushd", "source", ".", "export", "set", "sh", "bash", "zsh"))
_ONLY_SHOWS = frozenset(("tail", "head", "grep", "tee", "cat", "echo", "wc", "sort", "true", "ls"))
_IGNORES_ERRORS = re.compile(r" (?:-[a-z]*i[a-z]*|--ignore-errors)\b")
_STASHES = re.compile(r"git stash($| -| push| save)")
_UNSTASHES = re.compile(r"git stash (pop|apply)")
_SWITCHES = re.compile(r"git (checkout|switch) ")
_FIXES = frozenset(("--fix", "--write"))


class Line(NamedTuple):
    checks: tuple[Check, ...] = ()
    hides_exit: bool = False  # the exit code may be another command's
    # When it may change files, relative to its checks. What a check itself writes is no change.
    writes: Literal["before", "after", "never"] = "after"
    danger: str = ""


@lru_cache(maxsize=4096)
def read_line(command: str) -> Line:
    words = set(_WORD.findall(command))
    risk = "" if _RISKY.isdisjoint(words) else _danger(command, words)
    if not NAMES_A_CHECK.search(command):
        return Line(danger=risk)
    checks: list[Check] = []
    writes: Literal["before", "after", "never"] = "never"
    found, folder, is_check_output = unwrap(command), "", False
    commands = _innermost(found.commands)
    for at, written in enumerate(commands):
        program = plain_form(written)[0]
        if program in ("cd", "pushd"):
            folder = posixpath.join(folder, written[-1])
        check = check_in(written)
        # Keeping a check's output in a file is no change.
        is_check_output = bool(check) or (is_check_output and written in found.piped)
        saves = not is_check_output and (program == "tee" or written in found.writing)
        is_idle = program in _PREPARES or (checks and program in _ONLY_SHOWS and not saves)
        if not (check or is_idle) or not _FIXES.isdisjoint(written):
            writes = "after" if checks else "before"
        if check:
            if _is_of_other_code(commands[:at], commands[at:]):
                return Line(danger=risk)  # nor can the others' output be told from its own
            checks.append(check._replace(folder=posixpath.join(folder, check.folder)))
    if not checks or command.rstrip().endswith(" &"):
        return Line(danger=risk)
    return Line(tuple(checks), _hides_exit(command, checks[0]), writes, risk)


def _is_of_other_code(before: list[Words], after: list[Words]) -> bool:
    """As when a check runs between `git stash` and its `pop`, to see what failed already."""
    earlier, later = (
        [" ".join(plain_form(words)) for words in commands] for commands in (before, after)
    )
    stashing = [line for line in earlier if _STASHES.match(line) or _UNSTASHES.match(line)]
    is_stashed = bool(stashing) and not _UNSTASHES.match(stashing[-1])
    return is_stashed or (any(map(_SWITCHES.match, earlier)) and any(map(_SWITCHES.match, later)))


def _innermost(layers: list[Words]) -> list[Words]:
    """Each simple command, without the wrappers around it."""
    return [
        outer
        for outer, inner in zip(layers, [*layers[1:], ()], strict=False)
        if not 0 < len(inner) < len(outer) or outer[-len(inner) :] != inner
    ]


def _hides_exit(command: str, first: Check) -> bool:
    start = max(0, command.find(first.runner.name.split()[0]))
    onward = _QUOTED.sub("", command[start:].strip()).replace("\\\n", "")
    if "||" in re.split(r"[;\n]", _QUOTED.sub("", command[:start]))[-1]:
        return True  # it may not have run at all
    if first.runner.name == "make" and _IGNORES_ERRORS.search(onward):
        return True
    if "pipefail" in command:
        onward = re.sub(r"(?<!\|)\|(?!\|)", "", onward)
    return bool(_HIDES_EXIT.search(onward))


def _danger(command: str, words: set[str]) -> str:
    if (reason := danger(command)) and not reason.startswith(_NO_FINDING):
        return reason
    return "It skips git's hooks." if {"git", "--no-verify"} <= words else ""
