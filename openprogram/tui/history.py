"""What was sent before, and walking back through it without losing the draft."""

from functools import cached_property

from openprogram.client.history_file import KEPT, HistoryFile
from openprogram.text.document import Document
from openprogram.widgets.editor import Editor


class History:
    def __init__(self, home: str, editor: Editor) -> None:
        self.file = HistoryFile(home)
        self._editor = editor
        self._walk: dict[int, Document] = {}  # by steps back; 0 is the draft that was set aside
        self._steps = 0

    @cached_property
    def entries(self) -> list[Document]:
        """Oldest first."""
        return self.file.load()

    @property
    def set_aside(self) -> Document | None:
        """The draft, while an old entry has its place."""
        return self._walk[0] if self._steps else None

    @property
    def is_showing_entry(self) -> bool:
        """Whether the composer holds an old entry, in which not even the caret has moved."""
        return bool(self._steps) and self._editor.document is self.entries[-self._steps]

    def remember(self, document: Document) -> None:
        """For this run only."""
        if not self.entries or self.entries[-1].expanded() != document.expanded():
            self.entries.append(Document(document.text, None, document.chips))
            del self.entries[:-KEPT]

    def step(self, direction: int) -> bool:
        """Back (-1) or forward (1). Changes made to entries on the way are kept for the walk."""
        steps = self._steps - direction
        if not 0 <= steps <= len(self.entries):
            return False
        self._walk[self._steps], self._steps = self._editor.document, steps
        self._editor.change(self._walk.get(steps) or self.entries[-steps], "walking")
        if not steps:
            self._walk.clear()
        return True

    def end_walk(self) -> Document:
        """What belongs in the composer now that its content has gone."""
        draft, self._walk, self._steps = self.set_aside or Document(), {}, 0
        return draft

    def suggestion(self, document: Document) -> str:
        """The rest of the newest one-line entry that starts with the draft."""
        text = document.text
        if len(text) < 2 or document.caret < len(text) or "\n" in text or self._steps:
            return ""
        fits = (e.text for e in reversed(self.entries) if e.text.startswith(text) and not e.chips)
        return next((entry[len(text) :] for entry in fits if entry.isprintable()), "")
