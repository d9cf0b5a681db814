"""How a check went, from its output and its exit code together."""

import re
from functools import cache
from typing import Literal, NamedTuple

from openprogram.api import ToolCall, plain
from openprogram_report.lines import Line
from openprogram_report.runners import Check, Runner

TAIL_CHARACTERS = 4000
LINE_CHARACTERS = 300
_NOT_STARTED = (126, 127)

Says = Literal["failed", "passed", "empty", ""]
Status = Literal["passed", "failed", "partial", "unknown"]


class Run(NamedTuple):
    call: ToolCall
    check: Check
    status: Status
    has_failures: bool  # also when it is partial because a pipe hid the exit code
    evidence: str
    found_no_tests: bool = False


_N = r"[1-9]\d*"
_PYTEST = r"=* ?(?:\d+ \w+, )*"
_RUFF = (
    rf"Found {_N} errors?(?:\.| .* {_N} remaining)|{_N} files? would be reformatted",
    r"All checks passed|\d+ files? already formatted",
    "",
)
_JAVA = (
    r"(?:\[\w+\] )?BUILD FAIL|\[ERROR\] Tests run:",
    rf"(?:\[\w+\] )?(?:BUILD SUCCESS|Tests run: {_N}, Failures: 0, Errors: 0)",
    "",
)
# By a runner's program: how a line starts that says it failed, passed, or ran no test.
_SUMMARIES = {
    "pytest": (
        rf"{_PYTEST}{_N} (?:failed|errors?)\b.* in \d|(?:FAILED|ERROR) \S+\.py",
        rf"{_PYTEST}{_N} passed\b.* in \d",
        r"=* ?(?:no tests ran|(?:\d+ (?:skipped|deselected|warnings?),? ?)+) in \d",
    ),
    "unittest": (r"FAILED \(", rf"Ran {_N} tests? in \S+\s+OK", "Ran 0 tests"),
    "mypy": (rf"Found {_N} errors? in ", "Success: no issues", ""),
    "pyright": (rf"{_N} errors?, \d+ warning", r"0 errors, \d+ warning", ""),
    "ruff": _RUFF,
    "node": (rf"[#ℹ] (?:fail|cancelled) {_N}", rf"[#ℹ] pass {_N}", "[#ℹ] pass 0"),
    "jest": (rf"Test(?:s| Suites): +{_N} failed", rf"Tests: .*{_N} passed", "No tests found"),
    "vitest": (rf" *Test(?:s| Files) +{_N} failed", rf" *Tests +{_N} passed", "No test files"),
    "mocha": (rf" +{_N} failing", rf" +{_N} passing", " +0 passing"),
    "tsc": (r"(?:\S+ (?:- )?)?error TS\d+", "", ""),
    "eslint": (rf"✖ \d+ problems? \({_N} error", "", ""),
    "cargo": (
        r"test result: FAILED|error(?:\[E\d+\])?: ",
        rf"test result: ok\. {_N} passed",
        r"test result: ok\. 0 passed",
    ),
    "go": (
        r"FAIL(?:\t|$)|--- FAIL|(?:vet: )?\S+\.go:\d+:\d+: ",
        r"ok +\t(?!.*no tests to run)",
        r"(?:ok|\?) +\t.*\[no test",
    ),
    "make": (r"make(?:\[\d+\])?: \*\*\* ", "", ""),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew"), _JAVA),
}


def runs_of(call: ToolCall, line: Line) -> list[Run]:
    if not call.finished or call.status == "interrupted":
        why = "stopped" if call.finished else "still running"
        return [Run(call, check, "unknown", False, why) for check in line.checks]
    tail = plain(call.output[-TAIL_CHARACTERS:])
    heard = [_what_it_says(check.runner, tail) for check in line.checks]
    # One exit code serves the whole line. If a check owns up to it, it says nothing of the others.
    is_explained = any(says == "failed" for says, _ in heard)
    runs = []
    for check, (says, summary) in zip(line.checks, heard, strict=True):
        code = None if is_explained and says != "failed" else call.exit_code
        # Another agent may say only that the call failed.
        is_bare_failure = call.exit_code is None and call.status == "failed" and not is_explained
        status = _status(says, 1 if is_bare_failure else code, line.hides_exit)
        exited = "exit code not seen" if code is None else f"exit {code}"
        if line.hides_exit and code is not None and (status != "passed" or not says):
            exited += " may be another command's"
        evidence = f"{summary} · {exited}" if summary else exited
        runs.append(Run(call, check, status, "failed" in (says, status), evidence, says == "empty"))
    return runs


def _status(says: Says, code: int | None, is_hidden: bool) -> Status:
    match says:
        case "failed":
            return "partial" if code == 0 else "failed"
        case "passed":
            return "partial" if code else "passed"
    if says == "empty" or is_hidden or code is None or code in _NOT_STARTED:
        return "unknown"
    return "failed" if code else "passed"


def _what_it_says(runner: Runner, output: str) -> tuple[Says, str]:
    program = runner.name.split()[0]
    for says, pattern in _patterns(program if runner.language and program in _SUMMARIES else ""):
        if found := pattern.findall(f"\n{output}"):
            return says, found[-1][:LINE_CHARACTERS].strip("= ")
    return "", ""


@cache
def _patterns(program: str) -> list[tuple[Says, re.Pattern[str]]]:
    """With no program, as for make, any runner's summary counts."""
    rows = [row for name, row in _SUMMARIES.items() if program in (name, "")]
    meanings: tuple[Says, ...] = ("failed", "passed", "empty")
    return [
        (says, re.compile(rf"\n((?:{starts}).*)", re.MULTILINE))
        for at, says in enumerate(meanings)
        if (starts := "|".join(row[at] for row in rows if row[at]))
    ]
