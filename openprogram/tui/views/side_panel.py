"""A summary of the other views, beside the conversation on a wide terminal."""

from openprogram.client.store import Client
from openprogram.front.wording import session_facts
from openprogram.ink import Box, Canvas, Element, component, use_store
from openprogram.protocol.items import Notice, ToolCall
from openprogram.text.controls import one_line
from openprogram.text.rows import Row, clip, row_width, spread
from openprogram.tui.transcript.items import call_mark
from openprogram.tui.views.calls import use_calls
from openprogram.tui.views.changes import tally

WIDE_ENOUGH = 140
_CELLS = 38
_MOST_FILES, _MOST_COMMANDS = 12, 6


@component
def SidePanel(client: Client) -> Element:
    facts = use_store(client, lambda: session_facts(client.state))
    commands = use_calls(client, "execute")
    files = _files(
        [*use_calls(client, "edit"), *commands], use_store(client, lambda: _undoings(client))
    )
    sections: dict[str, list[Row]] = {
        f"Changes ({len(files)})" if len(files) > _MOST_FILES else "Changes": [
            _file(path, files[path], _CELLS - 4) for path in list(files)[-_MOST_FILES:]
        ],
        "Commands": [
            (call_mark(c), (one_line(c.subject[:200]), "")) for c in commands[-_MOST_COMMANDS:]
        ],
        "Context": [((facts[name], "muted"),) for name in ("Context", "Tokens") if name in facts],
    }
    if not files and not commands:
        return None
    rows = [
        row for title, body in sections.items() if body for row in ((), ((title, "bold"),), *body)
    ]

    def draw(width: int, height: int) -> list[Row]:
        filled = (rows + [()] * height)[:height]
        return [clip(((" │ ", "rule"), *row), width, "…") for row in filled]

    return Box(Canvas(draw, grow=1), width=_CELLS, shrink=0)


def _undoings(client: Client) -> list[Notice]:
    return [i for i in client.transcript.items.values() if isinstance(i, Notice) and i.changed]


def _files(calls: list[ToolCall], undoings: list[Notice]) -> dict[str, Row]:
    """Each with what has been done to it since it was last rolled back."""
    rolled_back = {path: notice.id for notice in undoings for path in notice.changed}
    since: dict[str, list[ToolCall]] = {}
    for call in calls:
        is_an_edit = (call.kind, call.status) == ("edit", "completed") and call.diff
        for path in [call.subject] if is_an_edit else call.changed:
            since.setdefault(path, []).extend([call] * (call.id > rolled_back.get(path, 0)))
    return {path: _summary(changes) for path, changes in since.items()}


def _summary(changes: list[ToolCall]) -> Row:
    if not changes:
        return (("rolled back", "muted"),)
    return tally(changes) if all(call.diff for call in changes) else ()


def _file(path: str, counts: Row, cells: int) -> Row:
    name, room = one_line(path), cells - row_width(counts) - 2
    return spread(((name if len(name) <= room else f"…{name[1 - room :]}", ""),), counts, cells)
