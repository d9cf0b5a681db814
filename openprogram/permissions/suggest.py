"""The narrow rules to store when a user allows a call for good."""

import re
import shlex
from pathlib import Path

from openprogram.errors import UserError
from openprogram.permissions.commands import PREFIX_MARK, exact_pattern
from openprogram.permissions.dangers import danger
from openprogram.permissions.paths import pattern_for
from openprogram.permissions.programs import (
    DOWNLOADERS,
    EVALUATORS,
    INTERPRETERS,
    READERS,
    names,
    program,
)
from openprogram.permissions.rule import EDITING_TOOLS, READING_TOOLS, Rule, Use
from openprogram.permissions.rules import Rules
from openprogram.permissions.shell import parse_line
from openprogram.permissions.wrappers import wrapper_of

# With other arguments, each of these could do nearly anything.
_OPEN_ENDED = (
    INTERPRETERS
    | EVALUATORS
    | DOWNLOADERS
    | names("awk gawk sed find trap su pkexec ssh scp rsync nc parallel sqlite3 psql mysql tar")
    | names("rm rmdir unlink mv cp ln tee truncate dd mkfs shred chmod chown chgrp bunx")
    | names("kill pkill killall")
)
_OPEN_ENDED_SUBCOMMANDS = names(
    "exec x dlx run config reset clean checkout restore push rm delete destroy api"
)
_WITH_SUBCOMMANDS = names(
    "git gh npm pnpm yarn uv pip pipx poetry pdm pipenv cargo go docker podman kubectl helm make"
    " just bundle gem composer dotnet mvn gradle gradlew terraform brew apt apt-get systemctl"
    " ruff aws gcloud conda"
)
_WITH_THIRD_WORD = frozenset(
    {"npm run", "pnpm run", "yarn run", "uv pip", "uv tool", "go mod", "docker compose"}
    | {"git stash", "git remote", "git worktree", "git submodule", "git bisect"}
    | {"gh pr", "gh issue", "gh repo", "gh run", "gh release", "gh workflow", "gh auth"}
)
_CHECKING_MODULES = names("pytest unittest mypy ruff black flake8 pylint")
_PROJECT_RUNNERS = frozenset(
    ("uv run", "poetry run", "pdm run", "pipenv run", "bundle exec", "pnpm exec")
)
_SUBCOMMAND = re.compile(r"\w[\w:.-]*")


def suggest_rules(use: Use, cwd: Path, *, leaves_sandbox: bool = False) -> list[Rule]:
    """Rules that together cover the call, or none if it can't be covered narrowly."""
    try:
        rules = [Rule.parse(text) for text in dict.fromkeys(_rule_texts(use, cwd, leaves_sandbox))]
    except UserError:
        return []
    return rules if Rules(rules, cwd).uncovered(use) is None else []


def _rule_texts(use: Use, cwd: Path, leaves_sandbox: bool) -> list[str]:
    tool = use.tool.lower()
    if tool == "bash":
        patterns = _command_patterns(use.command, leaves_sandbox)
        is_a_script = any("\n" in pattern for pattern in patterns)  # which never comes again
        return [] if is_a_script else [f"bash({pattern})" for pattern in patterns]
    if tool == "fetch":
        return [] if "*" in use.host else [f"fetch({use.host})"]
    if tool in READING_TOOLS + EDITING_TOOLS:
        family = "read" if tool in READING_TOOLS else "edit"
        return [f"{family}({pattern_for(path, cwd)})" for path in use.paths]
    return [tool]


def _command_patterns(command: str, leaves_sandbox: bool) -> list[str]:
    parts = parse_line(command).parts
    prefixes = [_prefix(part.words) for part in parts]
    # The whole line, since what feeds an interpreter matters as much as its arguments.
    if not all(prefixes) or danger(command):
        return [exact_pattern(command)]
    # Outside the sandbox, a rule for every use of a reader would open all of the user's files.
    return [
        exact_pattern(part.text)
        if leaves_sandbox and program(prefix[0]) in READERS
        else shlex.join(prefix) + PREFIX_MARK
        for part, prefix in zip(parts, prefixes, strict=True)
    ]


def _prefix(words: tuple[str | None, ...]) -> tuple[str, ...]:
    """The leading words that say what the command does. Empty if only all of them do."""
    if not words or not words[0]:
        return ()
    first, name = words[0], program(words[0])
    second, third = (_subcommand(words, index) for index in (1, 2))
    if f"{name} {second}" in _PROJECT_RUNNERS:
        inner = _prefix(words[2:]) if third else ()
        return (first, second, *inner) if inner else ()
    if name == "python" and words[1:2] == ("-m",) and third in _CHECKING_MODULES:
        return first, "-m", third
    if name in _OPEN_ENDED or wrapper_of((name,)):
        return ()
    if name not in _WITH_SUBCOMMANDS:
        return (first,)
    if f"{name} {second}" in _WITH_THIRD_WORD:
        return (first, second, third) if third and third not in _OPEN_ENDED_SUBCOMMANDS else ()
    return (first, second) if second and second not in _OPEN_ENDED_SUBCOMMANDS else ()


def _subcommand(words: tuple[str | None, ...], index: int) -> str:
    word = words[index] if index < len(words) else None
    return word if word and _SUBCOMMAND.fullmatch(word) else ""
