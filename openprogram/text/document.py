"""The editor's text and caret, as an immutable value. The caret is always between clusters."""

from __future__ import annotations

from openprogram.text import graphemes

# No decoded input holds a surrogate, so one can stand for a chip with no risk of a clash.
_CHIP_CODES = range(0xD800, 0xE000)


class Chip:
    """Something bulky that the editor shows as a label, and moves over as one character."""

    __slots__ = ("content", "label", "media_type")

    def __init__(self, label: str, content: str, media_type: str = "") -> None:
        self.label, self.content, self.media_type = label, content, media_type


Parts = list[str | Chip]


class Document:
    __slots__ = ("caret", "chips", "text")

    def __init__(
        self, text: str = "", caret: int | None = None, chips: dict[str, Chip] | None = None
    ) -> None:
        self.text = text
        self.caret = len(text) if caret is None else caret
        self.chips = chips or {}

    @classmethod
    def of(cls, parts: list[str | Chip]) -> Document:
        return cls().insert_parts(parts)

    def parts(self, start: int = 0, end: int | None = None) -> list[str | Chip]:
        text, found, at = self.text[start:end], list[str | Chip](), 0
        for index in sorted(text.find(code) for code in self.chips if code in text):
            found += [text[at:index], self.chips[text[index]]]
            at = index + 1
        return [part for part in (*found, text[at:]) if part]

    def expanded(self) -> str:
        """The text as it is sent: pastes in full, and other chips by their labels."""
        return "".join(
            part if isinstance(part, str) else part.label if part.media_type else part.content
            for part in self.parts()
        )

    def move_to(self, index: int) -> Document:
        return Document(self.text, graphemes.floor(self.text, index), self.chips)

    def replace(self, start: int, end: int, text: str = "") -> Document:
        whole = self.text[:start] + text + self.text[end:]
        settle = graphemes.ceiling if text else graphemes.floor
        chips = self.chips and {code: chip for code, chip in self.chips.items() if code in whole}
        return Document(whole, settle(whole, start + len(text)), chips)

    def insert(self, text: str) -> Document:
        return self.replace(self.caret, self.caret, text)

    def insert_parts(self, parts: list[str | Chip]) -> Document:
        chips, pieces = dict(self.chips), []
        free = (code for code in map(chr, _CHIP_CODES) if code not in chips)
        for part in parts:
            if isinstance(part, str):
                pieces.append(part)
            elif code := next(free, ""):
                chips[code] = part
                pieces.append(code)
            else:
                pieces.append(part.content)
        return Document(self.text, self.caret, chips).insert("".join(pieces))

    def delete_to(self, index: int) -> Document:
        return self.replace(min(index, self.caret), max(index, self.caret))

    def backspace(self) -> Document:
        return self.delete_to(self.left())

    def left(self) -> int:
        return graphemes.before(self.text, self.caret)

    def right(self) -> int:
        return graphemes.after(self.text, self.caret)

    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.caret) + 1

    def line_end(self) -> int:
        end = self.text.find("\n", self.caret)
        return len(self.text) if end < 0 else end
