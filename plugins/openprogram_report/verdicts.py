"""The one line that answers: can I leave this alone?"""

from openprogram.api import count, joined
from openprogram_report.ledger import Ledger, is_full
from openprogram_report.outcomes import Run
from openprogram_report.shapes import Verdict


def verdict_of(ledger: Ledger, *, busy: bool, since: int = 0) -> Verdict:
    """Files are counted from the item `since` on, but all that are unverified count."""
    files = sum(change.item >= since for change in ledger.changes.values())
    changed = f"{count(files, 'file')} changed" if files else ""
    if ledger.waiting:
        return Verdict("waiting", "Waiting for you", "observed", ledger.waiting[0].id)
    if ledger.failures:
        *_, run = ledger.failures.values()
        return Verdict("failed", joined(changed, f"{_named(run)} failed"), item=run.call.id)
    if busy:
        return Verdict("working", joined("Working", changed), "observed", ledger.turn_start)
    passes = [run for run in ledger.runs if run.status == "passed"]
    if ledger.unverified:
        latest = max(change.item for change in ledger.unverified.values())
        text = f"{count(len(ledger.unverified), 'file')} changed · unverified"
        if since and (earlier := sum(each.item < since for each in ledger.unverified.values())):
            which = f"{changed}, and {earlier}" if changed else f"{count(earlier, 'file')} changed"
            text = f"{which} earlier · unverified"
        elif files > len(ledger.unverified):
            text = f"{changed} · {len(ledger.unverified)} unverified"
        is_partial = passes and (passes[-1].check.folder or not is_full(passes[-1]))
        if is_partial and passes[-1].call.id >= latest > 0:
            text += f": only {_named(passes[-1])} passed since"
        return Verdict("unverified", text, item=latest)
    if passes:
        run = _best(passes, ledger, since)
        text = joined(changed, f"{_named(run)} passed{' since' * bool(files)}")
        return Verdict("passed", text, item=run.call.id)
    return Verdict("quiet", "No change or passing check was seen")


def _best(passes: list[Run], ledger: Ledger, since: int) -> Run:
    """Of those since the last change, the one that says most."""
    start = max([since, *(change.item for change in ledger.changes.values())])
    fresh = [run for run in passes if run.call.id >= start] or passes[-1:]
    return max(reversed(fresh), key=lambda run: (is_full(run), run.check.runner.kind == "tests"))


def _named(run: Run) -> str:
    kind = run.check.runner.kind
    noun = "type check" if kind == "types" else kind
    if not (run.check.scope or run.check.folder) or run.has_failures or kind == "lint":
        return noun
    return "some tests" if kind == "tests" else f"a narrowed {noun}"
