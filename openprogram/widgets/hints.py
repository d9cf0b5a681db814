"""A row of keys, each with what it does."""

from openprogram.ink import Element, Text


def Hints(*hints: tuple[str, str], active: bool = True) -> Element:
    key_style, text_style = ("accent bold", "") if active else ("muted", "muted")
    pieces = ((key, f" {does}".replace(" ", "\xa0")) for key, does in hints)  # wrap only between
    return Text(*(Text((key, key_style), (f"{does}   ", text_style)) for key, does in pieces))
