"""The Report view: the statements, with one of them chosen, or the record behind that one."""

import asyncio

import msgspec

from openprogram.api import Notice, ToolCall, UserError
from openprogram.api.ui import (
    BLANK,
    Block,
    Box,
    Element,
    Hints,
    Key,
    Screen,
    Signal,
    Text,
    component,
    keyed,
    text_block,
    use_effect,
    use_input,
    use_memo,
    use_store,
)
from openprogram_report.shapes import Record, Report, Statement

_PRIORITY = 5  # before the composer, and after any card
_STATUS_CELLS = 12
_MOVES = {"up": -1, "down": 1, "alt+up": -1, "alt+down": 1}
_STYLES = {
    **dict.fromkeys(("passed", "checked"), "success"),
    "failed": "error",
    **dict.fromkeys(("waiting", "unverified", "partial", "claim", "risky", "push"), "warning"),
    **dict.fromkeys(("working", "active"), "accent"),
}


class Reader(Signal[int]):
    """The view's state. Its value rises with every change."""

    def __init__(self, screen: Screen) -> None:
        super().__init__(0)
        self.report: Report | None = None
        self.record: Record | None = None
        self.statements: list[Statement] = []
        self.chosen = 0
        self.problem = ""
        self._screen = screen
        self._opening: asyncio.Task[None] | None = None

    async def refresh(self) -> None:
        try:
            self.report = msgspec.convert(await self._screen.query("/report:data"), Report)
        except UserError as error:
            self.problem = str(error)
        else:
            self.statements = [each for _, listed in self.report.sections() for each in listed]
            self._move(0)
        self.set(self.value + 1)

    def press(self, key: Key) -> bool:
        if self._screen.has_draft or self._screen.transcript.waiting() or not self.statements:
            return False
        if self.record:
            if key.name not in ("enter", "escape", "left"):
                return False
            self.record = None
        elif key.name in _MOVES:
            self._move(_MOVES[key.name])
        elif key.name in ("enter", "right"):
            self._opening = asyncio.create_task(self._open(self.statements[self.chosen].item))
        else:
            return False
        self.problem = ""
        self.set(self.value + 1)
        return True

    def _move(self, step: int) -> None:
        self.chosen = max(0, min(self.chosen + step, len(self.statements) - 1))

    async def _open(self, item: int) -> None:
        try:
            if not item:
                raise UserError("No one record is behind this.")
            self.record = msgspec.convert(
                await self._screen.query(f"/report:record {item}"), Record
            )
        except UserError as error:
            self.problem = str(error)
        self.set(self.value + 1)


@component
def ReportView(screen: Screen) -> Element:
    reader = use_memo(lambda: Reader(screen), [screen.state.id])
    use_store(reader, lambda: reader.value)
    use_effect(reader.refresh, [use_store(screen, lambda: _progress(screen))])
    use_input(reader.press, priority=_PRIORITY)
    if not reader.report:
        return Box(Text((reader.problem or "Looking…", "muted")), padding=(0, 0, 0, 2))
    if reader.record:
        lines = [text_block(line) if line else BLANK for line in reader.record.text.splitlines()]
        head = Text((reader.record.title, "bold"), wrap=False)
        page = keyed("record", screen.page(lines, 0))
        hints = Hints(("enter", "back"), ("pgup pgdn", "scroll"))
    else:
        verdict = reader.report.verdict
        style = f"{_STYLES.get(verdict.kind, '')} bold".strip()
        head = Text((verdict.text, style), (f" ({verdict.known})", "muted"))
        page = keyed("report", screen.page(*_blocks(reader.report, reader.chosen)))
        hints = Hints(("↑↓", "choose"), ("enter", "open its record"))
    footer = Text((reader.problem, "warning")) if reader.problem else hints
    return Box(
        Box(head, padding=(0, 0, 1, 2), shrink=0),
        Box(page, grow=1),
        Box(footer if reader.statements else Text(""), padding=(1, 0, 0, 2), shrink=0),
        grow=1,
    )


def _progress(screen: Screen) -> tuple[str, str, int, int]:
    """It differs whenever the report may, but not with each read, or line of a command's output."""
    items = [
        item
        for item in screen.transcript.items.values()
        if (isinstance(item, ToolCall) and item.kind not in ("read", "search", "fetch"))
        or (isinstance(item, Notice) and item.changed)
    ]
    return screen.state.id, screen.state.status, len(items), sum(item.finished for item in items)


def _blocks(report: Report, chosen: int) -> tuple[list[Block], int]:
    """And which of them to keep in view."""
    blocks: list[Block] = []
    focus = number = 0
    for title, statements in report.sections():
        blocks.append(text_block((title, "bold")))
        for statement in statements:
            if number == chosen and chosen:
                focus = len(blocks)
            blocks.append(_Entry(statement, number == chosen))
            number += 1
        blocks.append(BLANK)
    return blocks[:-1], focus


class _Entry(Block):
    """A statement, with its status in the margin that its text wraps beside."""

    def __init__(self, statement: Statement, is_chosen: bool) -> None:
        super().__init__()
        self._margin = (
            ("› " if is_chosen else "  ", "accent bold"),
            (statement.status.ljust(_STATUS_CELLS), _STYLES.get(statement.status, "muted")),
        )
        self._text = text_block(
            (statement.text, "bold" if is_chosen else ""),
            (f" ({statement.known})", "muted"),
            indent=2 + _STATUS_CELLS,
        )

    def lay_out(self, width: int) -> list[tuple[tuple[str, str], ...]]:
        (_indent, *first), *rest = self._text.rows(width)
        return [(*self._margin, *first), *rest]
