"""Markdown that was cut short."""

import re

_FENCE = re.compile(r"^( *)(`{3,}(?=[^`\n]*$)|~{3,})(.*)", re.MULTILINE)


def open_fence(markdown: str) -> str:
    """The line that would close a fence that is still open, or else nothing."""
    opening = ""
    for indent, fence, rest in _FENCE.findall(markdown):
        if not opening:
            opening = indent + fence
        elif fence.startswith(opening.lstrip()) and not rest.strip():
            opening = ""
    return opening
