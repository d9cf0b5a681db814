"""Making one command's sandbox ready, and telling the model when it got in the way."""

import asyncio
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from openprogram.api import PathSet, RuledOut, Session, UserError
from openprogram_bash.sandbox.git_index import HEEDS_STAND_INS, stand_ins
from openprogram_bash.sandbox.policy import Level, Policy, host_sockets
from openprogram_bash.sandbox.private import HIDDEN, PrivateFolders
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
_WRITE_REFUSED = re.compile(r"Read-only file system|\bEROFS\b", re.IGNORECASE)
_NETWORK_REFUSED = re.compile(
    r"Network is unreachable|name resolution|(Could not|unable to) resolve|ENETUNREACH|EAI_AGAIN"
    r"|Name or service not known|ENOTFOUND|dns error|Connection refused|ECONNREFUSED"
    r"|(Failed to|Couldn't|Cannot) connect",
    re.IGNORECASE,
)
_DENIED = re.compile(r"Permission denied|Operation not permitted|EACCES|EPERM")
_REFUSED = re.compile(rf"{_DENIED.pattern}|resource busy")
_MISSING = re.compile(r"No such file|ENOENT|MODULE_NOT_FOUND|ModuleNotFound")
_NAME = re.compile(r"[\w.-]+")
_MOST_NAMED = 5
_ABSENT = re.compile(r"command not found|(/home/|/Users/|/root/).*No such file")


@dataclass(frozen=True)
class Sandbox:
    level: Level
    launcher: tuple[str, ...]  # goes before the shell
    environment: Mapping[str, str]
    watch: Watch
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
        owner = _foreign_owner(policy.folders)
        return Sandbox(
            level,
            launcher,
            environment,
            watch,
            owner,
            _names(unreadable),
            [*map(workspace.display, unchangeable)],
        )

    return await asyncio.to_thread(prepare)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + " and more" * (len(names) > _MOST_NAMED)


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
