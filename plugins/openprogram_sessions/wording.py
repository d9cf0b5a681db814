"""Sessions and messages in a few words."""

import time
from collections.abc import Iterable, Sequence

from openprogram.api import SessionState, age, literal, markdown_table


def last_used(session: SessionState) -> str:
    return age(time.time() - session.updated)


def named(session: SessionState) -> str:
    return f"{session.id} “{session.title}”" if session.title else session.id


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return markdown_table(heads, ([literal(cell) for cell in row] for row in rows))
