"""The one reducer: events in, a transcript out."""

from msgspec.structs import replace

from openprogram.protocol import events
from openprogram.protocol.items import Item, Notice, Reply, Thinking, ToolCall, TurnEnd
from openprogram.protocol.state import Queued, SessionState

KEPT_ITEMS = 400


class Transcript:
    """The loaded part of a session. Notices for this front end alone get negative ids."""

    def __init__(self, state: SessionState) -> None:
        self.state = state
        self.queue: list[Queued] = []
        self.items: dict[int, Item] = {}
        self.order: list[int] = []
        self.has_older = False
        self.calls: dict[int, ToolCall] = {}
        self.calls_revision = 0
        self.first = 0  # the number of `order[0]`: an item keeps its own as older ones come and go
        self.revision = 0  # rises whenever an item changes
        self._unfinished: set[int] = set()
        self._waiting: dict[int, ToolCall] = {}
        self._last_local_id = 0

    def apply(self, event: events.SessionEvent) -> None:
        match event:
            case events.TextAdded():
                if isinstance(item := self.items.get(event.item), Reply | Thinking):
                    self._put(replace(item, text=item.text + event.text))
            case events.OutputChanged():
                if isinstance(item := self.items.get(event.item), ToolCall):
                    self._put(replace(item, output=event.tail))
            case events.ItemChanged():
                self._put(event.item)
            case events.StateChanged():
                self.state = event.state
            case events.QueueChanged():
                self.queue = event.queue
            case events.Shown():
                self._add_local(event.notice)
            case events.Attached():
                self._attach(event)

    def prepend(self, page: events.Page) -> None:
        older = {item.id: item for item in page.items if item.id not in self.items}
        self.order[:0] = older
        self.items |= older
        self.calls |= {id: item for id, item in older.items() if isinstance(item, ToolCall)}
        self.first -= len(older)
        self.revision += 1
        self.has_older = page.has_older

    def forget_oldest(self) -> None:
        """Let whole turns go, once half as much again as is kept has gathered."""
        if len(spare := self.order[:-KEPT_ITEMS]) < KEPT_ITEMS // 2:
            return
        ends = [n for n, id in enumerate(spare, 1) if isinstance(self.items[id], TurnEnd)]
        if not ends:
            return
        for id in spare[: ends[-1]]:
            del self.items[id]
            self.calls.pop(id, None)
        del self.order[: ends[-1]]
        self.first += ends[-1]
        self.revision += 1
        self.has_older = True

    def numbers(self) -> range:
        return range(self.first, self.first + len(self.order))

    def numbered(self, number: int) -> Item:
        return self.items[self.order[number - self.first]]

    def oldest_id(self) -> int:
        return next(id for id in self.order if id > 0)

    def unfinished(self) -> list[Item]:
        return [self.items[id] for id in sorted(self._unfinished)]

    def waiting(self) -> list[ToolCall]:
        """Whichever has waited longest is first, so that a card stays until it is answered."""
        return list(self._waiting.values())

    def _attach(self, event: events.Attached) -> None:
        items = event.page.items
        overlaps = event.state.id == self.state.id and (not items or items[0].id in self.items)
        missed_an_end = bool(items) and any(id < items[0].id for id in self._unfinished)
        if not overlaps or missed_an_end:
            self.items, self.order, self._unfinished = {}, [], set()
            self.calls, self._waiting = {}, {}
            self.has_older, self.first = event.page.has_older, 0
            self.revision += 1
        self.state, self.queue = event.state, event.queue
        for item in items:
            self._put(item)

    def _add_local(self, notice: Notice) -> None:
        self._last_local_id -= 1
        self._put(replace(notice, id=self._last_local_id))

    def _put(self, item: Item) -> None:
        if item.id not in self.items:
            self.order.append(item.id)
        if isinstance(item, ToolCall):
            self.calls[item.id] = item
            if item.status == "waiting":
                self._waiting[item.id] = item
            else:
                self._waiting.pop(item.id, None)
            self.calls_revision += 1
        self.items[item.id] = item
        self.revision += 1
        (self._unfinished.discard if item.finished else self._unfinished.add)(item.id)
