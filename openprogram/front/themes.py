"""Themes. `auto` is the terminal's own palette until it says what its background is."""

from collections.abc import Mapping

from openprogram.term.palette import Palette, colour_count

_TERMINAL = {
    "heading": "bold cyan",
    "code": "cyan",
    "link": "underline",
    "marker": "dim",
    "syntax.keyword": "magenta",
    "syntax.string": "green",
    "syntax.number": "yellow",
    "syntax.function": "blue",
    "syntax.type": "cyan",
    "syntax.comment": "dim",
    "diff.added.word": "bold underline",
    "diff.removed.word": "bold underline",
}

# Mostly colours of the 256, which every terminal shows alike and which are shortest to send.
_DARK = {
    "accent": "color:110",
    "muted": "color:246",
    "rule": "color:240",
    "success": "color:114",
    "warning": "color:179",
    "error": "color:210",
    "heading": "bold color:110",
    "code": "color:152",
    "link": "underline color:110",
    "marker": "color:246",
    "syntax.keyword": "color:176",
    "syntax.string": "color:150",
    "syntax.number": "color:216",
    "syntax.function": "color:111",
    "syntax.type": "color:116",
    "syntax.comment": "color:246",
    "diff.added": "on:#15301f",
    "diff.added.word": "on:#1f5433",
    "diff.removed": "on:#3c1c20",
    "diff.removed.word": "on:#6e2830",
}

_LIGHT = {
    "accent": "color:25",
    "muted": "color:242",
    "rule": "color:250",
    "success": "color:28",
    "warning": "color:130",
    "error": "color:160",
    "heading": "bold color:25",
    "code": "color:24",
    "link": "underline color:25",
    "marker": "color:242",
    "syntax.keyword": "color:90",
    "syntax.string": "color:22",
    "syntax.number": "color:130",
    "syntax.function": "color:26",
    "syntax.type": "color:23",
    "syntax.comment": "color:242",
    "diff.added": "on:#ddf6e1",
    "diff.added.word": "on:#aee9bb",
    "diff.removed": "on:#fde6e4",
    "diff.removed.word": "on:#f9bfbb",
}

THEMES = {"dark": _DARK, "light": _LIGHT}
# The nearest of the 256 to a faint tint is a grey, which would say nothing.
_TINTS_OF_256 = {
    "dark": {
        "diff.added": "",
        "diff.removed": "",
        "diff.added.word": "on:color:22",
        "diff.removed.word": "on:color:52",
    },
    "light": {
        "diff.added": "on:color:194",
        "diff.removed": "on:color:224",
        "diff.added.word": "on:color:157",
        "diff.removed.word": "on:color:217",
    },
}


def palette(name: str, is_light: bool | None, own: Mapping[str, str]) -> Palette:
    """`own` is a plugin's theme, laid over the one that fits the background."""
    if name not in THEMES and is_light is not None:
        name = "light" if is_light else "dark"
    colours = colour_count()
    if name not in THEMES or colours < 256:
        return Palette({**_TERMINAL, **own}, colours)
    tints = _TINTS_OF_256[name] if colours == 256 else {}
    return Palette({**THEMES[name], **tints, **own}, colours)
