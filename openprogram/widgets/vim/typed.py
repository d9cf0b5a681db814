"""What a stay in insert mode did. Vim never sees those keys, so it compares two documents."""

from typing import NamedTuple

from openprogram.text import graphemes
from openprogram.text.cells import clusters
from openprogram.text.document import Document, Parts
from openprogram.widgets.vim.edits import copies
from openprogram.widgets.vim.grammar import Command


class Typed(NamedTuple):
    parts: Parts
    erased: int = 0  # characters before the place where it began

    def replay(self, document: Document) -> Document:
        start = document.caret
        for _ in range(self.erased):
            start = graphemes.before(document.text, start)
        return document.delete_to(start).insert_parts(self.parts)

    def fill_count(self, document: Document, command: Command) -> Document:
        """Adds the other two copies that `3i` asks for."""
        if command.operator or self.erased:
            return document
        parts: Parts = ["\n", *self.parts] if command.name in "oO" else self.parts
        return document.insert_parts(copies(parts, command.times - 1))


def typed_between(before: Document, after: Document) -> Typed:
    """Nothing, if the text past the caret was changed too: that can't be done again elsewhere."""
    head, tail = before.text[: before.caret], before.text[before.caret :]
    if not after.text.endswith(tail):
        return Typed([])
    end = len(after.text) - len(tail)
    kept = min(len(head), end)
    start = graphemes.floor(head, next((n for n in range(kept) if head[n] != after.text[n]), kept))
    return Typed(after.parts(start, end), erased=len(clusters(head[start:])))
