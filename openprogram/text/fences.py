"""Where markdown's code fences are, without parsing the rest of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE_LINE = re.compile(r"^([ \t>]*)(`{3,}(?=[^`\n]*$)|~{3,})(.*)", re.MULTILINE)


class Fence(NamedTuple):
    start: int  # of its content
    end: int
    missing_line: str = ""  # that would close it, if it is still open


def fences(markdown: str) -> Iterator[Fence]:
    opening = None
    for line in _FENCE_LINE.finditer(markdown):
        if not opening:
            opening = line
        elif _closes(line, opening):
            yield Fence(opening.end(), line.start())
            opening = None
    if opening:
        yield Fence(opening.end(), len(markdown), opening[1] + opening[2])


def open_fence(markdown: str) -> str:
    """For markdown that was cut short: the line that would close its last fence, or nothing."""
    return "".join(fence.missing_line for fence in fences(markdown))


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    is_in_a_deeper_quote = line[1].count(">") > opening[1].count(">")
    return line[2].startswith(opening[2]) and not line[3].strip() and not is_in_a_deeper_quote
