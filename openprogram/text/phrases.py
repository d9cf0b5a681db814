"""Numbers, times, paths and texts, put in words for people."""

from __future__ import annotations

import os

TYPE_CHECKING = False  # `typing` would slow the start
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_number(number: int) -> str:
    if number < 1000:
        return str(number)
    value, unit = (number / 1e3, "k") if number < 999_500 else (number / 1e6, "M")
    return f"{value:.{1 if value < 9.95 else 0}f}{unit}"


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60}h {minutes % 60}m"
    return f"{minutes}m {rest}s" if minutes else f"{rest}s"


def age(seconds: float) -> str:
    for size, unit in ((86_400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{int(seconds // size)}{unit} ago"
    return "just now"


def paste_label(text: str) -> str:
    lines = text.count("\n") + (not text.endswith("\n"))
    return f"[pasted {count(lines, 'line') if lines > 1 else count(len(text), 'character')}]"


def joined(*facts: str) -> str:
    return " · ".join(filter(None, facts))


def gist(text: str, longest: int = 80) -> str:
    """Its start, on one line."""
    from openprogram.text.controls import one_line  # its patterns would slow the start

    line = one_line(text[: longest * 10])
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def head_and_tail(text: str, longest: int) -> str:
    if (excess := len(text) - longest) <= 0:
        return text
    return f"{text[: longest // 2]}\n[{excess:,} characters cut]\n{text[-(longest // 2) :]}"


def literal(text: str) -> str:
    """For markdown, which must not read anything into it."""
    import re

    markup = r"[\\`*\[<]|&(?=#?\w+;)|~(?=~)|(?<![^\W_])_|_(?![^\W_])|^[#>+-]"
    return re.sub(markup, r"\\\g<0>", text)


def fenced(text: str, language: str = "") -> str:
    """As a block of code in markdown, which nothing in it can end."""
    import re

    fence = max(["``", *re.findall("`+", text)]) + "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def markdown_table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (heads, ("---",) * len(heads), *rows)
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def home_relative(path: str) -> str:
    home = os.path.expanduser("~")
    return f"~{path[len(home) :]}" if path == home or path.startswith(home + os.sep) else path
