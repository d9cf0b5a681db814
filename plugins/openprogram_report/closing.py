"""The verdict as a turn ends: a line for the transcript, and its kind for the session picker.

The whole log is read once while a session is loaded. After that, each turn reads only itself.
"""

import asyncio

from openprogram.api import Session, joined
from openprogram_report.ledger import Ledger
from openprogram_report.verdicts import verdict_of

_LEDGER = "report.ledger"


async def close_turn(session: Session) -> str | None:
    # It is taken out while the thread has it, as that may outlive a turn that is stopped.
    ledger: Ledger = session.memory.pop(_LEDGER, None) or Ledger(session.state.cwd)
    await asyncio.to_thread(ledger.read, session.items(after=ledger.last_item))
    start = ledger.turn_start
    ledger.waiting.clear()  # a stopped turn takes its open approval with it
    verdict = verdict_of(ledger, busy=False, since=start)
    has_changed = any(change.item >= start for change in ledger.changes.values())
    runs = [run for run in ledger.runs if run.call.id >= start]
    has_checked = any(run.status != "unknown" for run in runs)
    has_claimed = ledger.claim is not None and ledger.claim[0].id >= start
    has_tested = any(run.check.runner.kind == "tests" for run in runs)
    found_none = any(run.found_no_tests for run in runs)
    ledger.forget_history()
    session.memory[_LEDGER] = ledger
    session.publish("verdict", None if verdict.kind == "quiet" else verdict.kind)
    has_run = ledger.last_command >= start
    doubt = "no command was recognised as a test" if has_run else "no run was seen"
    doubt = "none ran after the last change" if has_tested else doubt
    doubt = "the run found no tests" if found_none else doubt
    line = joined(
        verdict.text * (verdict.kind != "quiet" and (has_changed or has_checked)),
        f"says tests pass, but {doubt}" * has_claimed,
    )
    return None if ledger.ending else line or None  # then no message began it, as with /compact
