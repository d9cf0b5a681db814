"""What a command sends in the place of the line that called it."""

from openprogram.protocol.requests import Submit, new_key
from openprogram.text.mentions import find_mentions


def forwarded(line: Submit, text: str, steer: bool) -> Submit:
    """With the line's attachments. What was pasted into it still counts as pasted."""
    pastes = pastes_within(text, line)
    edges = [0, *(edge for paste in pastes for edge in paste), len(text)]
    typed = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    return Submit(
        new_key(), text, line.attachments, find_mentions(typed), pastes, steer, in_order=not steer
    )


def pastes_within(text: str, line: Submit) -> list[tuple[int, int]]:
    """Where the line's pastes lie in `text`, if that is a stretch of it."""
    if (at := line.text.rfind(text)) < 0:
        return []
    moved = ((max(start - at, 0), min(end - at, len(text))) for start, end in line.pastes)
    return [(start, end) for start, end in moved if start < end]
