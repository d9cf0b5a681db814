"""Telling a slash command from a message."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from openprogram.errors import UserError
from openprogram.protocol.items import UserMessage
from openprogram.text.fuzzy import nearest

_COMMAND = re.compile(r"/([^\s/*][^\s/]*)(?:\s+(.*))?", re.DOTALL)


class Invocation(NamedTuple):
    name: str  # in lower case
    arguments: str


def parse(text: str) -> Invocation | None:
    """None for a message, which includes `//x`, `/* x */` and a path such as `/etc/hosts`."""
    found = _COMMAND.fullmatch(text.rstrip())
    return Invocation(found[1].lower(), found[2] or "") if found else None


def unescape(text: str) -> str:
    return text[1:] if re.match(r"//\w", text) else text


def as_typed(message: UserMessage) -> str:
    """Text that was sent as `//x` must not come back as a command."""
    was_escaped = message.expansion is None and re.match(r"/\w", message.text)
    return f"/{message.text}" if was_escaped and parse(message.text) else message.text


def unknown_command(name: str, known: Iterable[str]) -> UserError:
    close = nearest(name, known)
    advice = f"Did you mean /{close}?" if close else "/help lists them."
    return UserError(f"There is no command /{name}. {advice}")
