"""A server that doesn't parse reasoning leaves it at the start of the reply, between tags."""

from collections.abc import Iterator
from typing import Literal

_OPENING, _CLOSING = "<think>", "</think>"


class ThinkTags:
    def __init__(self) -> None:
        self._place: Literal["start", "inside", "just after", "after"] = "start"
        self.held = ""  # what may yet turn out to be a tag

    def split(self, piece: str) -> Iterator[tuple[bool, str]]:
        """Each stretch, and whether it is thought."""
        text, self.held = self.held + piece, ""
        if self._place == "start":
            if (start := text.lstrip()).startswith(_OPENING):
                self._place, text = "inside", start.removeprefix(_OPENING)
            elif _OPENING.startswith(start):
                self.held, text = text, ""
            else:
                self._place = "after"
        if self._place == "inside":
            thought, closing, text = text.partition(_CLOSING)
            if closing:
                self._place = "just after"
            elif (at := thought.rfind("<")) >= 0 and _CLOSING.startswith(thought[at:]):
                thought, self.held = thought[:at], thought[at:]
            yield from [(True, thought)] * bool(thought)
        if self._place == "just after" and (text := text.lstrip()):
            self._place = "after"
        yield from [(False, text)] * bool(text)
