"""The part of a conversation that requests are made from. The rest stays in the log."""

from collections.abc import Iterable

from openprogram.protocol.items import Compaction, Item, UserMessage


class HeldHistory:
    """Of what a compaction covers, only the user's words are still sent, so only they are held."""

    def __init__(self, items: Iterable[Item] = (), parent: int = 0) -> None:
        self._parent = parent
        self._items: dict[int, Item] = {}
        for item in items:
            self.put(item)

    def items(self) -> list[Item]:
        return list(self._items.values())

    def put(self, item: Item) -> None:
        if item.parent != self._parent:
            return
        self._items[item.id] = item
        if isinstance(item, Compaction):
            self._let_go(item)

    def _let_go(self, compaction: Compaction) -> None:
        for item in self.items():
            if item.id > compaction.through or item.id == compaction.spared:
                continue
            if not isinstance(item, UserMessage):
                del self._items[item.id]
            elif item.attachments or item.earlier or item.expansion or item.pastes:
                bare = UserMessage(item.typed, id=item.id, withdrawn=item.withdrawn)
                self._items[item.id] = bare
