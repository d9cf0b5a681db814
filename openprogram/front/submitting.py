"""Making a `Submit` from what was typed and what was pasted."""

from openprogram.protocol.items import Attachment
from openprogram.protocol.requests import Submit, new_key
from openprogram.text.document import Chip, Document
from openprogram.text.mentions import find_mentions


def submission(document: Document, key: str = "", *, steer: bool = True) -> Submit:
    """Only typed text can mention a file."""
    typed, images, pastes, at = [], [], [], 0
    for part in document.parts():
        if isinstance(part, str):
            typed.append(part)
        elif part.media_type:
            images.append(Attachment(part.label, part.content, part.media_type))
        else:
            pastes.append((at, at + len(part.content)))
        at += len(part if isinstance(part, str) else _as_sent(part))
    mentions = find_mentions(" ".join(typed))
    return Submit(key or new_key(), document.expanded(), images, mentions, pastes, steer)


def _as_sent(chip: Chip) -> str:
    return chip.label if chip.media_type else chip.content
