"""What a report is made from, and what it is. The structs' fields are its JSON format."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from openprogram.api import Item

Known = Literal["observed", "reported", "derived", "planned", "unknown"]
VerdictKind = Literal["waiting", "failed", "working", "unverified", "passed", "quiet"]


class Trace(NamedTuple):
    """A session's record, whichever agent made it."""

    items: Sequence[Item]
    cwd: str = ""
    title: str = ""
    busy: bool = False
    plan: Sequence[Mapping[str, str]] = ()  # if empty, the latest call of `plan` gives it
    gaps: Sequence[str] = ()  # what the record can't show
    unreadable: int = 0
    is_ours: bool = False  # its folder is on this machine, and its calls' changes are all known


class Statement(Struct, frozen=True):
    text: str
    known: Known
    item: int = 0  # the record behind it
    status: str = ""


class Verdict(Struct, frozen=True):
    kind: VerdictKind
    text: str
    known: Known = "derived"
    item: int = 0


class Moment(Struct, frozen=True):
    item: int
    at: float
    label: str


class Report(Struct, frozen=True):
    title: str
    verdict: Verdict
    needs_you: list[Statement]
    checks: list[Statement]
    changes: list[Statement]
    plan: list[Statement]
    gaps: list[Statement]
    timeline: list[Moment]
    unreadable: int

    def sections(self) -> list[tuple[str, list[Statement]]]:
        every = (
            ("Needs you", self.needs_you),
            ("Checks", self.checks),
            ("Changes", self.changes),
            ("Left of the plan", self.plan),
            ("Not seen", self.gaps),
        )
        return [(title, statements) for title, statements in every if statements]


class Record(Struct, frozen=True):
    title: str
    text: str
