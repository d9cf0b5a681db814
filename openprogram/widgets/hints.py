"""Rows that say which keys do what."""

from openprogram.ink import Element, Text
from openprogram.text.rows import Row, clip


def more_row(is_below: bool, width: int, style: str) -> Row:
    where = "↓ more below" if is_below else "↑ more above"
    return clip(((f"  {where} (pgup, pgdn)", style),), width)


def Hints(*hints: tuple[str, str], active: bool = True) -> Element:
    key_style, text_style = ("accent bold", "") if active else ("muted", "muted")
    pieces = ((key, f" {does}".replace(" ", "\xa0")) for key, does in hints)  # wrap only between
    return Text(*(Text((key, key_style), (f"{does}   ", text_style)) for key, does in pieces))
