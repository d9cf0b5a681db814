"""A session, less its credentials, secret files, image data and providers' signatures.

Every format is written from this, so none of them can show what another hides.
"""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from openprogram import api  # naming `redact` compiles its patterns, which waits for the thread
from openprogram.api import Item, SessionState, ToolCall, Usage, UserMessage, looks_secret

_REDACTED = "[redacted]"
_WITHHELD = "The content is withheld, as the file may hold secrets."
_NAMES_A_SECRET = re.compile(
    r"(?i)(pass(word|wd|phrase)|secret|token|credentials?|authorization|cookie"
    r"|(api|access|private|secret)[_-]?key)$"
)


class Record(msgspec.Struct, frozen=True):
    id: str
    title: str
    cwd: str
    state: str
    model: str
    updated: str
    usage: Usage
    cost: float | None  # in dollars; None unless every request's price is known
    items: list[Item]


def make_record(state: SessionState, items: Sequence[Item]) -> Record:
    whole = Record(
        state.id,
        _title(state, items),
        state.cwd,
        state.status,
        state.model,
        datetime.fromtimestamp(state.updated, UTC).isoformat(timespec="seconds"),
        state.usage,
        None if state.unpriced_requests else state.cost,
        [_without_secret_files(item) if isinstance(item, ToolCall) else item for item in items],
    )
    fields = msgspec.to_builtins(whole)
    for item in fields["items"]:
        item.pop("echo", None)
    return msgspec.convert(_cleaned(fields), Record)


def _title(state: SessionState, items: Sequence[Item]) -> str:
    """One that was cut from the first message may end in half a key, which no pattern knows."""
    first = next((item.text for item in items if isinstance(item, UserMessage)), "")
    opening = " ".join(first[:2000].split())
    return (
        api.redact(opening)[: len(state.title)] if opening.startswith(state.title) else state.title
    )


def _without_secret_files(call: ToolCall) -> ToolCall:
    named = {key: value for key, value in call.arguments.items() if key.endswith("path")}
    paths = (call.subject, *call.changed, *map(str, named.values()))
    if call.kind == "execute" or not any(map(looks_secret, paths)):
        return call
    return msgspec.structs.replace(call, arguments=named, diff="", output=_WITHHELD, attachments=[])


def _cleaned(value: Any, name: object = "") -> Any:
    """`name` is the field that holds `value`, or the flag that comes before it."""
    if value and value is not True and _NAMES_A_SECRET.search(str(name)):
        return _REDACTED
    if isinstance(value, str):
        return api.redact(value)
    if isinstance(value, dict):
        if str(value.get("media_type")).startswith("image/"):
            value = value | {"content": ""}
        elif "content" in value and looks_secret(str(value.get("name")).removesuffix(" (cut)")):
            value = value | {"content": _WITHHELD}  # an attachment
        return {_cleaned(key): _cleaned(each, key) for key, each in value.items()}
    if isinstance(value, list | tuple):
        flags = ["", *(each if _is_flag(each) else "" for each in value)]
        return [_cleaned(each, flag) for each, flag in zip(value, flags, strict=False)]
    return value


def _is_flag(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"--[\w-]{1,40}", value))
