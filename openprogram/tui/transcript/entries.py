"""The transcript as `Viewport` content. An item becomes blocks only once it is looked at."""

from collections.abc import Sequence

from openprogram.client.store import Client
from openprogram.front.wording import whose_call
from openprogram.listeners import Listeners
from openprogram.protocol.items import Item, Reply, Thinking, ToolCall
from openprogram.text.phrases import gist
from openprogram.tui.extensions import Extensions
from openprogram.tui.frame import banner_rows
from openprogram.tui.transcript.items import INDENT, Details, child_label, item_blocks
from openprogram.widgets.block import BLANK, Block, Drawn, text_block
from openprogram.widgets.markdown import MarkdownStream

_KEPT_VIEWS = 300
_BANNER = (Drawn(banner_rows),)


class View:
    """One item's blocks. The first `settled` of them will never change."""

    def __init__(self, details: Details, lead: list[Block], extensions: Extensions) -> None:
        self._extensions = extensions
        self.item: Item | None = None
        self.blocks: list[Block] = []
        self.settled = 0
        self._details, self._lead = details, lead
        self._stream: MarkdownStream | None = None
        self._fed = ""

    def show(self, item: Item) -> None:
        expands_thinking = self._details.thinking == "expanded"
        if not item.parent and (
            isinstance(item, Reply) or (isinstance(item, Thinking) and expands_thinking)
        ):
            finished, unfinished = self._feed(item)
        else:
            blocks = item_blocks(item, self._details)
            if blocks and isinstance(item, ToolCall) and item.status in ("running", "completed"):
                blocks = blocks[:1] + self._rendered(item, blocks[1:])
            finished, unfinished = (blocks, []) if item.finished else ([], blocks)
        lead = self._lead if finished or unfinished else []
        self.item, self.blocks = item, lead + finished + unfinished
        self.settled = len(lead) + len(finished) if finished else 0

    def _rendered(self, call: ToolCall, usual: list[Block]) -> list[Block]:
        if not (renderer := self._extensions.renderers.get(call.name)):
            return usual

        def render() -> list[Block]:
            return [
                text_block(each, indent=6) if isinstance(each, str) else each
                for each in renderer.blocks(call)
            ]

        return self._extensions.guarded(renderer, render, usual)

    def _feed(self, item: Reply | Thinking) -> tuple[list[Block], list[Block]]:
        if not self._stream or not item.text.startswith(self._fed):
            style = "muted italic" if isinstance(item, Thinking) else ""
            self._stream, self._fed = MarkdownStream(INDENT, style), ""
        self._stream.feed(item.text[len(self._fed) :])
        self._fed = item.text
        if item.finished:
            self._stream.close()
        return self._stream.finished, self._stream.open_blocks()


class Entries(Listeners):
    """Entry numbers hold while older pages come and go. The one before the first is the banner."""

    def __init__(self, client: Client, extensions: Extensions) -> None:
        super().__init__()
        self._extensions = extensions
        extensions.subscribe(lambda: self.set_details(self.details))
        self.details = Details()
        self.revision = 0  # rises with every change
        self.epoch = 0  # rises when the transcript is another one
        self._transcript = client.transcript
        self._order = self._transcript.order
        self._seen = self._transcript.revision
        self._cleared_at: int | None = None
        self._views: dict[int, View] = {}
        client.subscribe(self._follow)

    @property
    def has_older(self) -> bool:
        return self._transcript.has_older and self._cleared_at is None

    @property
    def heading(self) -> str:
        return gist(self._transcript.state.title, 40) or "new session"

    def entries(self) -> range:
        numbers = self._transcript.numbers()
        first = numbers.start if self._cleared_at is None else self._cleared_at
        return range(first - 1, numbers.stop)

    def item(self, entry: int) -> Item | None:
        return self._transcript.numbered(entry) if entry in self.entries()[1:] else None

    def blocks(self, entry: int) -> Sequence[Block]:
        if entry == self.entries().start:
            return () if self.has_older else _BANNER
        return self.view(entry).blocks

    def view(self, entry: int) -> View:
        item = self.item(entry)
        assert item
        if not (view := self._views.pop(item.id, None)):
            view = View(self.details, self._lead(entry, item), self._extensions)
        self._views[item.id] = view  # the most recently used is last
        if len(self._views) > _KEPT_VIEWS:
            del self._views[next(iter(self._views))]
        if view.item is not item:
            view.show(item)
        return view

    def set_details(self, details: Details) -> None:
        self.details = details
        self._views.clear()
        self._changed()

    def clear(self) -> None:
        """Hide what is finished."""
        entries = self.entries()
        unfinished = (n for n in entries[1:] if (item := self.item(n)) and not item.finished)
        self._cleared_at = next(unfinished, entries.stop)
        self._changed()

    def _lead(self, entry: int, item: Item) -> list[Block]:
        """A blank row, except within a run of calls."""
        if not isinstance(item, ToolCall):
            return [BLANK]
        if not item.parent:
            return [] if self._is_bare_call(self.item(entry - 1)) else [BLANK]
        earlier = map(self.item, range(entry - 1, self.entries().start, -1))
        above = next((each for each in earlier if isinstance(each, ToolCall)), None)
        whose = whose_call(item, above, self._transcript.calls.get(item.parent))
        return [child_label(whose)] if whose else []

    def _is_bare_call(self, item: Item | None) -> bool:
        return isinstance(item, ToolCall) and self.details.tools == "collapsed"

    def _follow(self) -> None:
        transcript = self._transcript
        if transcript.revision == self._seen:
            return
        if transcript.order is not self._order:
            self._order, self._cleared_at, self._views = transcript.order, None, {}
            self.epoch += 1
        if self._cleared_at is not None and self._cleared_at < transcript.first:
            self._cleared_at = None
        self._seen = transcript.revision
        self._changed()

    def _changed(self) -> None:
        self.revision += 1
        self.notify()
