"""Tools. A call is first planned, so that what the user approves is exactly what then runs."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from openprogram.permissions import RuledOut
from openprogram.protocol.items import Attachment, ToolKind
from openprogram.registry.project import Session
from openprogram.workspace import Workspace


@dataclass(frozen=True)
class ToolContext:
    session: Session
    report: Callable[[str], None]  # shows the latest output; cheap to call often
    ask: Callable[[str, Sequence[str]], Awaitable[str]]  # a question and its choices, to an answer
    delegate: Callable[[str], Awaitable[str]]  # a task, to a child agent's answer
    memory: dict[str, Any]  # the session's; or a child agent's own, which ends with it
    ruled_out: "Callable[[Action], RuledOut]"  # the files that the user's rules keep it from

    @property
    def workspace(self) -> Workspace:
        return self.session.project.workspace

    @property
    def environment(self) -> Mapping[str, str]:
        return self.session.project.environment


@dataclass(frozen=True)
class Result:
    output: str  # for the model
    summary: str = ""  # a few words for the transcript
    failed: bool = False
    attachments: Sequence[Attachment] = ()
    exit_code: int | None = None
    changed: Sequence[str] = ()  # paths, relative to the session's folder


@dataclass(frozen=True)
class Action:
    """What a call would do. The permission gate judges this, and the approval card shows it."""

    subject: str
    run: Callable[[], Awaitable[Result]]
    paths: tuple[Path, ...] = ()  # real paths that it reads or, for an edit, writes
    diff: str = ""  # unified hunks, without file headers
    commands: tuple[str, ...] = ()  # shell lines that it runs
    host: str = ""  # that it contacts
    # What the sandbox will hold its commands to. "unconfined" means that there is no sandbox.
    access: Literal["", "read", "write", "full", "unconfined"] = ""
    note: str = ""  # a sentence for the card
    editable: str = ""  # the text argument that the user may change first


@dataclass(frozen=True)
class Tool:
    """`plan` changes nothing. A `UserError` from it or from `run` is the call's result.

    `arguments` is a msgspec Struct, of which `plan` gets an instance; or a JSON schema, and then
    `plan` gets a dictionary.
    """

    name: str
    description: str
    arguments: type | Mapping[str, Any]
    plan: Callable[[Any, ToolContext], Awaitable[Action]]
    kind: ToolKind = "other"  # "read", "search" and "think" promise to change nothing
    concurrent: bool = False  # reads and searches are anyway
    main_only: bool = False  # not for child agents
