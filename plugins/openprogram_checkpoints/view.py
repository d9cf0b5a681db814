"""The Changes view: one file at a time, with one of its parts chosen."""

import asyncio
from collections.abc import Callable
from itertools import accumulate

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
    diff_blocks,
    keyed,
    text_block,
    use_effect,
    use_input,
    use_letter_keys,
    use_memo,
    use_store,
    use_window_size,
)
from openprogram_checkpoints.listing import NOTHING_CHANGED, Listing, ShownFile, ShownPart

_PRIORITY = 5  # before the composer, and after any card
_MOVES = {"alt+left": (-1, 0), "alt+right": (1, 0), "alt+up": (0, -1), "alt+down": (0, 1)}
_MOVING_KEYS = (("alt+←→", "file"), ("alt+↑↓", "hunk"))
_ACTING_KEYS = (("a", "accept"), ("r", "revert"), ("i", "discuss"))
_UNACCEPT_KEY = ("u", "unaccept")
_FEWEST_LISTED = 2
_FRAME_ROWS = 14  # tabs, hints, composer and gaps, as inline mode has them


class Reviewer(Signal[int]):
    """The view's state. Its value rises with every change."""

    def __init__(self, screen: Screen) -> None:
        super().__init__(0)
        self.listing: Listing | None = None
        self.file = self.part = 0
        self.problem = ""
        self.to_revert: ShownPart | None = None
        self._screen = screen
        self._acting: dict[str, asyncio.Task[None]] = {}

    @property
    def files(self) -> list[ShownFile]:
        return self.listing.files if self.listing else []

    @property
    def letter_keys(self) -> list[tuple[str, str]]:
        if self._screen.transcript.waiting():  # its card has the letters
            return []
        can_unaccept = bool(self.listing and self.listing.has_accepted)
        return [*_ACTING_KEYS] * bool(self.files) + [_UNACCEPT_KEY] * can_unaccept

    async def refresh(self) -> None:
        try:
            listing = msgspec.convert(await self._screen.query("/changes-show"), Listing)
        except UserError as error:
            self.problem = str(error)
        else:
            paths = [file.path for file in listing.files]
            if self.files and (path := self.files[self.file].path) in paths:
                self.file = paths.index(path)
            else:
                self.part = 0
            self.listing = listing
        self._go(self.file, self.part)

    def press(self, key: Key, unless_typing: Callable[[str], None]) -> bool:
        if part := self.to_revert:
            self.to_revert = None
            if key.name == "y":
                self._act(f"revert {part.id}")
        elif self._takes(key.name):
            unless_typing(key.name)
        elif key.name in _MOVES and self.files:
            self._move(*_MOVES[key.name])
        else:
            return False
        self.problem = ""
        self.set(self.value + 1)
        return True

    def _takes(self, letter: str) -> bool:
        return not self._screen.has_draft and letter in dict(self.letter_keys)

    def choose(self, letter: str) -> None:
        if not self._takes(letter):  # any longer, after the pause
            return
        if letter == "u":
            self._act("unaccept")
            return
        file = self.files[self.file]
        part = file.parts[self.part]
        if letter == "a":
            self._act(f"accept {part.id}")
        elif letter == "r":
            self.to_revert = part
            self.set(self.value + 1)
        else:
            where = f" near line {part.line}" if part.line else ""
            self._screen.set_draft(f"About the change to {file.path}{where}: ")

    def _act(self, order: str) -> None:
        async def act() -> None:
            try:
                await self._screen.query(f"/changes-{order}")
            except UserError as error:
                self.problem = str(error)
            await self.refresh()
            del self._acting[order]

        if order not in self._acting:  # or else the key was meant for a part not yet shown
            self._acting[order] = asyncio.create_task(act())

    def _move(self, files: int, parts: int) -> None:
        if files:
            self._go((self.file + files) % len(self.files), 0)
        elif 0 <= self.part + parts < len(self.files[self.file].parts):
            self._go(self.file, self.part + parts)
        elif 0 <= (file := self.file + parts) < len(self.files):
            self._go(file, 0 if parts > 0 else len(self.files[file].parts))

    def _go(self, file: int, part: int) -> None:
        self.file = max(0, min(file, len(self.files) - 1))
        self.part = min(part, len(self.files[self.file].parts) - 1) if self.files else 0
        self.set(self.value + 1)


@component
def Changes(screen: Screen) -> Element:
    reviewer = use_memo(lambda: Reviewer(screen), [])
    use_store(reviewer, lambda: reviewer.value)
    use_store(screen, lambda: reviewer.letter_keys)
    progress = use_store(screen, lambda: _progress(screen))
    use_effect(reviewer.refresh, [progress])
    _, unless_typing = use_letter_keys(reviewer.choose, screen.set_draft, _PRIORITY + 1)
    use_input(lambda key: reviewer.press(key, unless_typing), priority=_PRIORITY)
    room = use_window_size()[1] - _FRAME_ROWS
    if not reviewer.files:
        nothing = NOTHING_CHANGED if reviewer.listing else "Looking…"
        hints = [Hints(*reviewer.letter_keys)] if reviewer.letter_keys else []
        return Box(Text((reviewer.problem or nothing, "muted")), *hints, padding=(0, 0, 0, 2))
    file = reviewer.files[reviewer.file]
    return Box(
        Box(*_file_list(reviewer, room), padding=(0, 0, 1, 0), shrink=0),
        Box(keyed(file.path, FilePage(screen, file, reviewer.part)), grow=1),
        Box(_footer(reviewer), padding=(1, 0, 0, 2), shrink=0),
        grow=1,
    )


@component
def FilePage(screen: Screen, file: ShownFile, chosen: int) -> Element:
    bodies = use_memo(
        lambda: [diff_blocks(p.diff, file.path, indent=2) if p.diff else [] for p in file.parts],
        [tuple(part.id for part in file.parts)],
    )
    blocks: list[Block] = []
    for n, (part, body) in enumerate(zip(file.parts, bodies, strict=True)):
        title = part.note or f"Hunk {n + 1} of {len(file.parts)}"
        head = (f"› {title}", "accent bold") if n == chosen else (f"  {title}", "muted")
        blocks += [text_block(head, indent=0), *body, BLANK]
    starts = [0, *accumulate(len(body) + 2 for body in bodies)]
    page: Element = screen.page(blocks[:-1], starts[chosen])
    return page


def _progress(screen: Screen) -> tuple[str, bool, int]:
    """It differs whenever files may have changed."""
    items = screen.transcript.items.values()
    changes = sum(bool(item.changed) for item in items if isinstance(item, ToolCall | Notice))
    return screen.state.id, screen.state.busy, changes


def _file_list(reviewer: Reviewer, room: int) -> list[Element]:
    """It takes the rows that the chosen file's diff leaves, and at least a third of them."""
    files = reviewer.files
    diff_rows = sum(part.diff.count("\n") + 1 for part in files[reviewer.file].parts)
    listed = max(_FEWEST_LISTED, room // 3, room - diff_rows)
    total = len(files) + (reviewer.listing.left_out if reviewer.listing else 0)
    first = max(0, min(reviewer.file - listed // 2, len(files) - listed))
    rows = []
    for n, file in enumerate(files[first : first + listed], first):
        added, removed = file.tally()
        rows.append(
            Text(
                (f"› {file.path}", "bold") if n == reviewer.file else f"  {file.path}",
                (f"  +{added}" if added else "", "success"),
                (f"  −{removed}" if removed else "", "error"),
                (f"  {file.parts[0].note}", "muted"),
                wrap=False,
            )
        )
    if total > listed:
        rows.append(Text((f"  File {reviewer.file + 1:,} of {total:,}", "muted")))
    return rows


def _footer(reviewer: Reviewer) -> Element:
    if part := reviewer.to_revert:
        question = (f"Revert this {'hunk' if part.line else 'change'}?   ", "warning")
        return Text(question, Hints(("y", "yes"), ("n", "no")))
    if reviewer.problem:
        return Text((reviewer.problem, "warning"))
    return Hints(*_MOVING_KEYS, *reviewer.letter_keys)
