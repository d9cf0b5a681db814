"""The review as the worker sends it to the view."""

from msgspec import Struct

NOTHING_CHANGED = "Nothing has changed since the session began, or its last review."


class ShownPart(Struct, frozen=True):
    id: str
    note: str
    diff: str
    line: int  # where a hunk starts in the file as it is now; 0 for any other part


class ShownFile(Struct, frozen=True):
    path: str
    parts: list[ShownPart]

    def tally(self) -> tuple[int, int]:
        """Lines added and removed."""
        added, removed = (sum(p.diff.count(f"\n{sign}") for p in self.parts) for sign in "+-")
        return added, removed


class Listing(Struct, frozen=True):
    files: list[ShownFile]
    left_out: int
    has_accepted: bool
