"""Files that changed after the last full check with no call behind it, as by the user's hand."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from openprogram.api import Item, Reply, ToolCall, TurnEnd, list_files
from openprogram_report.ledger import Ledger, is_full

# These are no part of the work even where nothing ignores them.
_NOT_WORK = frozenset(("node_modules", "__pycache__", ".venv", ".openprogram"))


def unrecorded_changes(ledger: Ledger, items: Sequence[Item], cwd: str) -> Iterator[str]:
    """By their modification times, so a deletion isn't seen. Blocks."""
    passes = (run for run in reversed(ledger.runs) if run.status == "passed" and is_full(run))
    if not (run := next(passes, None)):
        return
    later = [item for item in items if item.id > run.call.id]
    now = time.time()
    # A call has only the time when it was asked for. It had ended when the model next spoke.
    ended = next((i.at for i in later if isinstance(i, Reply | TurnEnd) and not i.parent), now)
    recorded = {path for item in later if isinstance(item, ToolCall) for path in item.changed}
    for name in (each for each in list_files(Path(cwd)) if _NOT_WORK.isdisjoint(each.split("/"))):
        with suppress(OSError):
            is_newer = ended < os.lstat(os.path.join(cwd, name)).st_mtime <= now
            if is_newer and name not in recorded and name not in ledger.unverified:
                yield os.fsencode(name).decode(errors="backslashreplace")
