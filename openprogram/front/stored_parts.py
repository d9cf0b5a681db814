"""A draft's parts as JSON, for the history and draft files. This is a stored format."""

from openprogram.text.document import Chip, Parts

StoredChip = tuple[str, str, str]  # label, content, media type
Stored = list[str | StoredChip]


def store(parts: Parts) -> Stored:
    return [p if isinstance(p, str) else (p.label, p.content, p.media_type) for p in parts]


def restore(stored: Stored) -> Parts:
    return [part if isinstance(part, str) else Chip(*part) for part in stored]
