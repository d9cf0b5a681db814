"""A ledger's facts as statements. Every text from the session is redacted here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from openprogram.api import Item, ToolCall, TurnEnd, UserMessage, count, gist, joined, plain, redact
from openprogram_report.ledger import Change, Ledger
from openprogram_report.lines import read_line
from openprogram_report.outcomes import Run
from openprogram_report.shapes import Known, Moment, Report, Statement, Trace
from openprogram_report.unrecorded import unrecorded_changes
from openprogram_report.verdicts import verdict_of

MAX_STATEMENTS = 100  # of each sort; the latest are kept
MAX_MOMENTS = 300
GIST_CHARACTERS = 120


def report_on(trace: Trace, until: int = 0) -> Report:
    """With `until`, as of that item. The timeline is always whole, so it can move forward again."""
    whole = ledger = Ledger(trace.cwd).read(trace.items)
    busy, plan = trace.busy, trace.plan or whole.plan
    if until and trace.items and until < trace.items[-1].id:
        ledger = Ledger(trace.cwd).read(item for item in trace.items if item.id <= until)
        busy, plan = bool(ledger.turn_start and not ledger.ending), ledger.plan
    elif trace.is_ours and not busy:
        ledger.add_unrecorded([*unrecorded_changes(ledger, trace.items, trace.cwd)])
    return Report(
        safe_gist(trace.title),
        verdict_of(ledger, busy=busy),
        list(_needs_you(ledger)),
        [_check(run) for run in reversed(ledger.runs[-MAX_STATEMENTS:])]
        + _left_out(len(ledger.runs), "run"),
        [_change(*each) for each in reversed([*ledger.changes.items()][-MAX_STATEMENTS:])]
        + _left_out(len(ledger.changes), "file"),
        _left_of(plan, ledger.plan_item),
        [Statement(gap, "unknown") for gap in trace.gaps],
        [Moment(item.id, item.at, _label(item)) for item in whole.milestones[-MAX_MOMENTS:]],
        trace.unreadable,
    )


def safe_gist(text: str) -> str:
    """Redacted before it is cut, as half a key would no longer be recognised."""
    return gist(redact(plain(text[: GIST_CHARACTERS * 10])), GIST_CHARACTERS)


def _needs_you(ledger: Ledger) -> Iterator[Statement]:
    for call in ledger.waiting:
        asked = call.question or f"Approve {call.name} {call.subject}"
        yield Statement(safe_gist(asked), "observed", call.id, "waiting")
    for run in [*ledger.failures.values()][-MAX_STATEMENTS:]:
        text = f"{_command_of(run)} · it has not passed since"
        yield Statement(text, "derived", run.call.id, "failed")
    if (end := ledger.ending) and end.outcome in ("failed", "incomplete"):
        text = joined("The turn didn't finish", safe_gist(end.reason))
        yield Statement(text, "observed", end.id, end.outcome)
    if ledger.claim:
        reply, sentence = ledger.claim
        since = " since the last change" * bool(ledger.changes)
        text = f"“{safe_gist(sentence)}” · no recognised test run{since} backs this"
        yield Statement(text, "reported", reply.id, "claim")
    if ledger.unverified:
        text = f"{count(len(ledger.unverified), 'file')} changed, with no full passing check since"
        latest = max(change.item for change in ledger.unverified.values())
        yield Statement(text, "derived", latest, "unverified")
    yield from _dangers(ledger.dangers)


def _dangers(dangers: Sequence[tuple[ToolCall, str]]) -> Iterator[Statement]:
    times = Counter(call.subject for call, _ in dangers)
    latest = {call.subject: (call, reason) for call, reason in dangers}
    for call, reason in sorted(latest.values(), key=lambda each: -each[0].id)[:MAX_STATEMENTS]:
        text = joined(
            safe_gist(call.subject),
            reason,
            f"{times[call.subject]} times" * (times[call.subject] > 1),
            f"exit {call.exit_code}" * bool(call.exit_code),
        )
        status = "push" if reason.startswith(("It pushes", "It publishes")) else "risky"
        yield Statement(text, "derived", call.id, status)
    yield from _left_out(len(latest), "risky command")


def _check(run: Run) -> Statement:
    runner, scope = run.check.runner, run.check.scope
    command = _command_of(run)
    text = joined(command, f"{'narrowed ' * bool(scope)}{runner.kind}", safe_gist(run.evidence))
    if run.status == "unknown":
        return Statement(text, "unknown", run.call.id, run.status)
    is_certain = run.status != "partial" and run.call.exit_code is not None
    return Statement(text, "observed" if is_certain else "derived", run.call.id, run.status)


def _change(path: str, change: Change) -> Statement:
    run = change.cleared_by
    passed = f"{run.check.runner.name} passed since" if run else ""
    text = joined(safe_gist(path), "changed outside this session" * (not change.item), passed)
    known: Known = "observed" if change.is_observed else "derived"
    return Statement(text, known, change.item, "checked" if run else "unverified")


def _left_of(plan: Sequence[Mapping[str, str]], item: int) -> list[Statement]:
    return [
        Statement(safe_gist(step.get("text", "")), "planned", item, step.get("status", "pending"))
        for step in plan[:MAX_STATEMENTS]
        if step.get("status") != "done"
    ]


def _left_out(total: int, noun: str) -> list[Statement]:
    rest = total - MAX_STATEMENTS
    return [Statement(f"And {count(rest, f'earlier {noun}')}", "derived")] if rest > 0 else []


def _label(item: Item) -> str:
    match item:
        case UserMessage(text):
            return safe_gist(f"You: {text}")
        case ToolCall():
            return safe_gist(f"{'Ran' if item.kind == 'execute' else 'Changed'} {item.subject}")
        case TurnEnd(outcome):
            return f"Turn {outcome}"
    return ""


def _command_of(run: Run) -> str:
    """A script's start says little, so it goes by its checks."""
    if "\n" not in (command := run.call.subject.strip()):
        return safe_gist(command)
    checks = (" ".join((each.runner.name, *each.scope)) for each in read_line(command).checks)
    return safe_gist(f"a script with {', '.join(checks)}")
