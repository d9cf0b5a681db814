"""Making one command's sandbox ready."""

import asyncio
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from openprogram.api import PathSet, RuledOut, Session, UserError
from openprogram_bash.sandbox.explaining import Limits
from openprogram_bash.sandbox.git_index import HEEDS_STAND_INS, stand_ins
from openprogram_bash.sandbox.policy import Level, Policy, host_sockets
from openprogram_bash.sandbox.private import PrivateFolders
from openprogram_bash.sandbox.probe import BACKEND, probe
from openprogram_bash.sandbox.survey import Survey
from openprogram_bash.sandbox.toolchains import toolchains
from openprogram_bash.sandbox.watch import Watch

_SECRET_NAME = re.compile(
    r"SECRET|PASSW|PASSPHRASE|CREDENTIAL|(KEY|TOKEN)S?(_|$)|(^|_)(AUTH|PASS|PAT|DSN|COOKIE)(_|$)"
    r"|_PWD$",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"://[^/\s@]*:[^/\s@]+@|PRIVATE KEY-----")
# These lead to the host's services. Git's go as a set, since it fails if one is missing.
_UNREACHABLE = re.compile(
    r"(?i:\w+_proxy)|(WAYLAND_)?DISPLAY|TMUX|DBUS_\w+|XDG_RUNTIME_DIR|GIT_CONFIG_(COUNT|VALUE_\d+)"
)


@dataclass(frozen=True)
class Sandbox:
    launcher: tuple[str, ...]  # goes before the shell
    environment: Mapping[str, str]
    watch: Watch
    limits: Limits


async def confine(level: Level, session: Session, rules: RuledOut) -> Sandbox:
    program, problem = await probe(session)
    if problem:
        raise UserError(f"The sandbox stopped working, so nothing ran. {problem}")
    project = session.project
    workspace, given = project.workspace, project.environment
    survey: Survey = project.memory.setdefault("bash.survey", Survey())
    scripts = [skill.path.parent for skill in project.skills()]
    scripts += [workspace.state_folder / name for name in ("commands", "plugins")]

    if level == "read":
        rules = rules._replace(unchangeable=PathSet())  # it can change nothing anyway

    def prepare() -> Sandbox:
        home = Path(given.get("HOME") or Path.home()).resolve()
        private = PrivateFolders(workspace, session.state.id)
        session.memory["bash.temp"] = private.temp
        environment = _without_secrets(given)
        environment |= dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(BACKEND.temp_inside(private)))
        policy = Policy(level, workspace, home)
        policy.hide_credentials(given.get("XDG_CONFIG_HOME"))
        policy.reveal(filter(Path.is_dir, scripts))
        policy.reveal_programs(toolchains(given.get("PATH", ""), workspace))
        secrets, unreadable, unchangeable, gits = survey.find(policy.readable, home, rules)
        unreadable = sorted({*unreadable, *filter(os.path.exists, rules.unreadable.named())})
        unchangeable = sorted({*unchangeable, *filter(os.path.exists, rules.unchangeable.named())})
        policy.protect([*gits, *unchangeable])
        policy.set("hide", unreadable)
        policy.pin()
        policy.set("hide", [*secrets, *host_sockets()])
        if BACKEND.COVERS_FILES and (hidden := [*secrets, *unreadable]):
            launcher = (program, *BACKEND.arguments(policy, private, workspace.cwd))
            environment |= HEEDS_STAND_INS
            policy.stand_ins.update(stand_ins(hidden, private.indexes, launcher, environment))
        if level == "write":
            policy.set("write", private.writable)
            environment |= private.cache_variables(Path(given.get("CARGO_HOME") or home / ".cargo"))
        watch = Watch(policy.protected if level == "write" else (), private.aside)
        launcher = (program, *BACKEND.arguments(policy, private, workspace.cwd))
        kept = [*map(workspace.display, unchangeable)]
        limits = Limits(level, _foreign_owner(policy.folders), _names(unreadable), kept)
        return Sandbox(launcher, environment, watch, limits)

    return await asyncio.to_thread(prepare)


def _names(paths: Sequence[Path]) -> list[str]:
    return list(dict.fromkeys(path.name for path in paths))


def _foreign_owner(folders: Sequence[Path]) -> int:
    """Giving root its rights back would also open every other user's private files."""
    if sys.platform != "linux" or os.geteuid():
        return 0
    with suppress(OSError):
        inside = (each for folder in folders for each in (folder, *folder.glob("*/")))
        return next(filter(None, (each.lstat().st_uid for each in inside)), 0)
    return 0


def _without_secrets(environment: Mapping[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in environment.items()
        if not (_SECRET_NAME.search(name) or _SECRET_VALUE.search(value))
        and not _UNREACHABLE.fullmatch(name)
    }
