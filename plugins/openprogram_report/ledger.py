"""One pass over a session's items, keeping the facts that a report is written from."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from openprogram.api import Item, Notice, Reply, ToolCall, TurnEnd, UserMessage
from openprogram_report.lines import read_line
from openprogram_report.outcomes import Run, runs_of
from openprogram_report.runners import ALL_TESTS, Check

CLAIM_CHARACTERS = 4000  # from the end of a reply
MAX_FAILURES_CARRIED = 100
_NEVER_RAN = ("pending", "waiting", "denied", "refused")
_SENTENCE = re.compile(r"[^.!\n]+")
_CLAIM = re.compile(
    r"(?i)\b(?:tests?|suite)(?: (?:are|is|all|now|still|have|has))* (?:pass(?:e[sd]|ing)?|green)\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:no|not|if|once|until|when|whether|should|would|will|may|make|ensure|verify|check"
    r"|confirm|see)\b|n['’]t|\?"
)


@dataclass
class Change:
    item: int
    is_observed: bool  # rather than worked out from an edit's success
    cleared_by: Run | None = None


class Ledger:
    def __init__(self, cwd: str) -> None:
        self.runs: list[Run] = []
        self.failures: dict[Check, Run] = {}  # that nothing has made good
        self.changes: dict[str, Change] = {}  # the latest last
        self.unverified: dict[str, Change] = {}
        self.waiting: list[ToolCall] = []
        self.dangers: list[tuple[ToolCall, str]] = []
        self.claim: tuple[Reply, str] | None = None  # that tests passed, with no run behind it
        self.plan: Sequence[Mapping[str, str]] = ()
        self.plan_item = 0
        self.turn_start = 0
        self.ending: TurnEnd | None = None  # of the latest turn, if it has ended
        self.milestones: list[Item] = []
        self.last_item = 0
        self.last_command = 0
        self._prefix = f"{cwd.rstrip('/')}/" if cwd else ""
        self._tests_ran = False  # since the last change

    def read(self, items: Iterable[Item]) -> Self:
        for item in items:
            self.last_item = item.id
            if isinstance(item, ToolCall):
                self._call(item)
            elif item.parent:
                continue
            elif isinstance(item, Notice) and item.changed:
                self._change(item, item.changed)
            elif isinstance(item, Reply):
                self._reply(item)
            elif isinstance(item, UserMessage):
                if self.ending or not self.turn_start:  # else it steers the running turn
                    self.turn_start, self.ending = item.id, None
                self.milestones.append(item)
            elif isinstance(item, TurnEnd):
                self.ending = item
                self.milestones.append(item)
        return self

    def forget_history(self) -> None:
        """Keep only what later turns' verdicts rest on, which doesn't grow with their number."""
        self.runs = [run for run in self.runs if run.status == "passed"][-1:]
        self.failures = dict([*self.failures.items()][-MAX_FAILURES_CARRIED:])
        self.changes, self.waiting, self.dangers, self.milestones = {}, [], [], []

    def add_unrecorded(self, paths: Iterable[str]) -> None:
        """Changes that no item tells of."""
        for path in paths:
            self.changes.pop(path, None)
            self.changes[path] = self.unverified[path] = Change(0, is_observed=False)

    def _call(self, call: ToolCall) -> None:
        if call.status in _NEVER_RAN:
            if call.status == "waiting":
                self.waiting.append(call)
        elif call.kind == "execute":
            self._command(call)
        elif call.changed or (call.kind == "edit" and call.status == "completed"):
            self._change(call, call.changed or filter(None, [call.subject]))
            self.milestones.append(call)
        elif call.name == "plan" and call.status == "completed":
            self.plan, self.plan_item = call.arguments.get("steps", ()), call.id

    def _command(self, call: ToolCall) -> None:
        line, self.last_command = read_line(call.subject), call.id
        if line.danger:
            self.dangers.append((call, line.danger))
        if line.writes == "before":
            self._change(call, call.changed)
        if line.checks and not call.arguments.get("background"):
            for run in runs_of(call, line):
                self._run(run._replace(check=run.check._replace(folder=self._place(run.check))))
        if line.writes == "after":
            self._change(call, call.changed)
        if line.checks or line.danger or call.changed:
            self.milestones.append(call)

    def _change(self, cause: ToolCall | Notice, paths: Iterable[str]) -> None:
        for path in paths:
            name = path.removeprefix(self._prefix).removeprefix("./")
            self.changes.pop(name, None)
            self.changes[name] = self.unverified[name] = Change(cause.id, bool(cause.changed))
            self._tests_ran = False

    def _place(self, check: Check) -> str:
        """The subfolder that it ran in, ending in a slash; or "" for the whole project."""
        folder = posixpath.join(self._prefix, posixpath.expanduser(check.folder))
        place = posixpath.normpath(folder).rstrip("/") + "/"
        is_whole = place == "./" or self._prefix.startswith(place)
        place = place.removeprefix(self._prefix)
        holds_the_tests = check.runner.kind == "tests" and ALL_TESTS.fullmatch(place)
        return "" if is_whole or holds_the_tests else place

    def _run(self, run: Run) -> None:
        self.runs.append(run)
        kind = run.check.runner.kind
        self._tests_ran |= kind == "tests" and not run.found_no_tests
        if run.has_failures:
            self.failures.pop(run.check, None)
            self.failures[run.check] = run
        if run.status != "passed":
            return
        left = ((_not_made_good(failed, run.check), each) for failed, each in self.failures.items())
        self.failures = {failed: each for failed, each in left if failed}
        if kind == "tests":
            self.claim = None
        if is_full(run):
            for path in [each for each in self.unverified if each.startswith(run.check.folder)]:
                self.unverified.pop(path).cleared_by = run

    def _reply(self, reply: Reply) -> None:
        text = reply.text[-CLAIM_CHARACTERS:]
        if self._tests_ran or reply.discarded or not ("pass" in text or "green" in text):
            return
        for sentence in _SENTENCE.findall(text):
            if (claim := _CLAIM.search(sentence)) and not (
                _HEDGE.search(sentence, 0, claim.end()) or "?" in sentence
            ):
                self.claim = reply, sentence.strip()


def is_full(run: Run) -> bool:
    """Whether passing it verifies the changes before it."""
    return not run.check.scope and run.check.runner.kind != "lint"


def _not_made_good(failed: Check, passed: Check) -> Check | None:
    """The part of an earlier failure that a pass didn't run again."""
    if not _is_comparable(failed, passed) or (passed.targets and not failed.targets):
        return failed
    run_again = passed.targets or failed.targets
    left = tuple(each for each in failed.targets if not any(_holds(it, each) for it in run_again))
    return failed._replace(targets=left) if left else None


def _holds(outer: str, inner: str) -> bool:
    """A file holds its tests, a folder its files, and a module its classes."""
    if inner.endswith("/...") and not outer.endswith("/..."):  # Go's package, and all below it
        return False
    outer, inner = (posixpath.normpath(each.removesuffix("/...")) for each in (outer, inner))
    return f"{inner}/".startswith((f"{outer}/", f"{outer}::", f"{outer}.", f"{outer}["))


def _is_comparable(failed: Check, passed: Check) -> bool:
    ours, theirs = passed.runner, failed.runner
    is_same_language = ours.language == theirs.language or not (ours.language and theirs.language)
    is_same_kind = ours.kind == theirs.kind or (ours.kind, theirs.kind) == ("tests", "build")
    is_other_linter = ours.kind == "lint" and ours.language and ours.name != theirs.name
    is_within = failed.folder.startswith(passed.folder)
    if not (is_same_language and is_same_kind and is_within) or is_other_linter:
        return False
    return passed.filters in ((), failed.filters)
