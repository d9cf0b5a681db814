"""A document that changes: with undo, a kill ring, and readline's motions."""

from collections import deque
from collections.abc import Callable

from openprogram.listeners import Listeners
from openprogram.text import graphemes
from openprogram.text.document import Document, Parts
from openprogram.text.document_rows import DocumentRows

_UNDO_STEPS = 200
_KILLS = 30


class Editor(Listeners):
    def __init__(self, document: Document | None = None) -> None:
        super().__init__()
        self.document = document or Document()
        self.cells = 80  # the width at which it was last drawn
        self._undo: deque[Document] = deque(maxlen=_UNDO_STEPS)
        self._redo: list[Document] = []
        self._undo_after_group: list[Document] = []
        self._kills: deque[Parts] = deque(maxlen=_KILLS)
        self._last = ""  # the kind of the latest step; runs of one kind join up
        self._column = 0

    def change(self, document: Document, kind: str = "") -> None:
        """An edit. Those of one `kind` in a row are undone together."""
        if document.text != self.document.text:
            if not kind or kind != self._last:
                self._undo.append(self.document)
            self._redo.clear()
        self._show(document, kind)

    def reset(self, document: Document) -> None:
        """Start over, with nothing to undo."""
        self._undo.clear()
        self._undo_after_group = []
        self._redo.clear()
        self._show(document)

    def begin_group(self) -> None:
        """Whatever happens from here to `end_group` becomes one undo step."""
        self._undo_after_group = [*self._undo, self.document]

    def end_group(self) -> None:
        steps, self._undo_after_group = self._undo_after_group, []
        if steps:
            changed = steps[-1].text != self.document.text
            self._undo = deque(steps if changed else steps[:-1], maxlen=_UNDO_STEPS)

    def type(self, text: str) -> None:
        self.change(self.document.insert(text), "typing")
        if text.isspace():
            self._last = ""

    def move_to(self, index: int, kind: str = "") -> None:
        self._show(self.document.move_to(index), kind)

    def move_rows(self, step: int) -> bool:
        """False at the first or last row."""
        rows = DocumentRows(self.document, self.cells)
        if self._last != "vertical":
            self._column = rows.column()
        if (index := rows.vertical(step, self._column)) is not None:
            self.move_to(index, "vertical")
        return index is not None

    def delete_to(self, index: int) -> None:
        self.change(self.document.delete_to(index), "deleting")

    def kill_to(self, index: int) -> None:
        caret = self.document.caret
        if killed := self.document.parts(min(index, caret), max(index, caret)):
            if self._last == "killing":
                earlier = self._kills.pop()
                killed = killed + earlier if index < caret else earlier + killed
            self._kills.append(killed)
            self._last = ""
            self.change(self.document.delete_to(index), "killing")

    def yank(self) -> None:
        if self._kills:
            self._last = ""
            self.change(self.document.insert_parts(self._kills[-1]), "yanking")

    def yank_earlier(self) -> None:
        if self._last == "yanking":
            self._kills.rotate()
            self.change(self._undo[-1].insert_parts(self._kills[-1]), "yanking")

    def transpose(self) -> None:
        document = self.document
        middle = document.left() if document.caret == document.line_end() else document.caret
        start, end = graphemes.before(document.text, middle), graphemes.after(document.text, middle)
        if document.line_start() <= start < middle < end:
            swapped = document.text[middle:end] + document.text[start:middle]
            self.change(document.replace(start, end, swapped))

    def undo(self) -> bool:
        if has_step := bool(self._undo):
            self._redo.append(self.document)
            self._show(self._undo.pop())
        return has_step

    def redo(self) -> None:
        if self._redo:
            self._undo.append(self.document)
            self._show(self._redo.pop())

    def word_before(self, is_word: Callable[[str], bool] = str.isalnum) -> int:
        text, at = self.document.text, self.document.caret
        for wanted in (False, True):
            while at and self._counts(text[start := graphemes.before(text, at)], is_word) == wanted:
                at = start
        return at

    def word_after(self) -> int:
        text, at = self.document.text, self.document.caret
        for wanted in (False, True):
            while at < len(text) and self._counts(text[at], str.isalnum) == wanted:
                at = graphemes.after(text, at)
        return at

    def _counts(self, char: str, is_word: Callable[[str], bool]) -> bool:
        return is_word(char) or char in self.document.chips

    def _show(self, document: Document, kind: str = "") -> None:
        self.document, self._last = document, kind
        self.notify()
