"""Making room in the window. It only proposes a `Compaction`: no item changes, whatever happens.

Older steps and bulky results are summarised. Recent steps, the latest message, and all that the
user ever typed stay word for word; instructions are in the system prompt, which isn't touched.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from openprogram.agent import tokens
from openprogram.agent.history import Spoken, in_context, latest_compaction, spoken, steps
from openprogram.agent.summary import Summariser, as_record
from openprogram.errors import UserError
from openprogram.protocol.items import Compaction, Item, ToolCall, UserMessage
from openprogram.text.phrases import short_number

# Shares of the window.
FULL_AT = 0.8
_RECENT = 0.25
_RESULTS = 0.45

_WORTH_IT = 0.98  # of the size before


async def compact(
    items: Sequence[Item], overhead: int, window: int, summariser: Summariser, turns_kept: int
) -> Compaction | None:
    """None if it would save nothing. `overhead` is the system prompt and the tools, in tokens."""

    def size_with(compaction: Compaction) -> int:
        return overhead + tokens.of_items(in_context(items, compaction))

    previous = latest_compaction(items)
    everything = spoken(items)
    fresh = steps(item for item in everything if item.id > previous.through)
    kept = _recent(fresh, window, turns_kept)
    older = [item for step in fresh[: len(fresh) - len(kept)] for item in step]
    bulky = _bulky([item for step in kept for item in step], previous, window)
    if not older and not bulky:
        _require_room(size_with(previous), window)
        return None
    through = older[-1].id if older else previous.through
    latest = next(item.id for item in reversed(everything) if isinstance(item, UserMessage))
    results = {id: text for id, text in previous.results.items() if id > through}
    draft = Compaction(previous.summary, through, latest if latest <= through else 0, results)
    _require_room(
        size_with(replace(draft, summary="", results=results | {c.id: "…" for c in bulky})), window
    )

    once_spared = [item for item in everything if item.id == previous.spared != draft.spared]
    if records := [as_record(item, previous.results) for item in (*once_spared, *older)]:
        draft = replace(draft, summary=await summariser.conversation(previous.summary, records))
    for call in bulky:
        results[call.id] = await summariser.result(call, share=1 / len(bulky))
    before, after = size_with(previous), size_with(draft)
    _require_room(min(before, after), window)
    return (
        replace(draft, before=before, after=after)
        if after < before * _WORTH_IT or before > window
        else None
    )


def _recent(fresh: list[list[Spoken]], window: int, turns_kept: int) -> list[list[Spoken]]:
    """The last step always stays, as the model has yet to answer it."""
    kept: list[list[Spoken]] = []
    room = window * _RECENT
    for step in reversed(fresh):
        room -= tokens.of_items(step)
        if kept and (room < 0 or not turns_kept):
            break
        kept.insert(0, step)
        turns_kept -= isinstance(step[0], UserMessage)
    return kept


def _bulky(items: list[Spoken], previous: Compaction, window: int) -> list[ToolCall]:
    """The largest results, until those that are left fit their share."""
    calls = [
        item for item in items if isinstance(item, ToolCall) and item.id not in previous.results
    ]
    calls.sort(key=lambda call: tokens.of_items([call]))
    room, bulky = window * _RESULTS, []
    for call in calls:
        if (room := room - tokens.of_items([call])) < 0:
            bulky.append(call)
    return bulky


def _require_room(size: int, window: int) -> None:
    if size > window:
        raise UserError(
            f"What must stay word for word is about {short_number(size)} tokens, and the model's "
            f"window is {short_number(window)}. Start afresh with /new, or pick a larger /model."
        )
