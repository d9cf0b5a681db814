"""Turning a message's mentions into attachments."""

import asyncio
import os
import re
from collections.abc import Iterable
from pathlib import Path

from openprogram.agent.gate import Gate
from openprogram.errors import UserError
from openprogram.protocol.images import MAX_IMAGE_BYTES, image_attachment, image_type
from openprogram.protocol.items import Attachment
from openprogram.registry.user import User
from openprogram.workspace import Workspace
from openprogram.workspace.listing import list_files

MAX_FILE_BYTES = 64 << 10
MAX_TOTAL_BYTES = 256 << 10
_MAY_END_A_PATH = re.compile(r"[,;:!?)'`#，。、；：！？）]|\.+$|(?<=[a-z])[^\0-\x7f]")


async def attach(
    mentions: Iterable[str], workspace: Workspace, gate: Gate, user: User
) -> list[Attachment]:
    """A mention that names nothing on disk, such as `@property`, is only text."""
    attachments, room = [], MAX_TOTAL_BYTES
    for path in dict.fromkeys(filter(None, (_locate(each, workspace) for each in mentions))):
        name = os.fsencode(workspace.display(path)).decode(errors="replace")
        doubt = "may hold secrets" if workspace.is_secret(path) else ""
        doubt = doubt or ("" if workspace.contains(path) else "is outside the workspace")
        if ruled := gate.files.rule_on_reading(path):
            if ruled.kind == "deny":
                raise UserError(f"Nothing was sent: {name} {ruled.reason}.")
            doubt = ruled.reason
        if doubt and not await user.confirm(f"{name} {doubt}. Send it to the model?"):
            raise UserError(
                f"Nothing was sent. Take out the mention of {name} to go on without it."
            )
        try:
            attachment = await asyncio.to_thread(_read, path, name, min(room, MAX_FILE_BYTES))
        except OSError as error:
            raise UserError(f"{name} can't be attached: {error.strerror}.") from error
        attachments.append(attachment)
        if not attachment.is_image:
            room = max(room - len(attachment.content.encode()), 0)
    return attachments


def _locate(mention: str, workspace: Workspace) -> Path | None:
    # The sentence may go on at once: `@a.py:12`, `@a.py, then`, or CJK text with no space.
    ends = [found.start() for found in _MAY_END_A_PATH.finditer(mention) if found.start()]
    names = [mention[:end] for end in (len(mention), *reversed(ends[:20])) if "\0" not in mention]
    paths = map(workspace.resolve, names)
    return next((path for path in paths if os.path.isfile(path) or os.path.isdir(path)), None)


def _read(path: Path, name: str, room: int) -> Attachment:
    if path.is_dir():
        name, data = f"{name}/", os.fsencode("\n".join(list_files(path)))
        size = len(data)
    else:
        with path.open("rb") as file:
            data, size = file.read(MAX_IMAGE_BYTES + 1), path.stat().st_size
    if image_type(data):
        return image_attachment(name, data)
    if b"\0" in data[:MAX_FILE_BYTES]:
        return Attachment(f"{name} (binary, not attached)", f"[A binary file of {size:,} bytes.]")
    text = data[:room].decode("utf-8-sig", "replace")
    if len(data) <= room:
        return Attachment(name, text)
    return Attachment(f"{name} (cut)", f"{text}\n[Cut after {room:,} of {size:,} bytes.]")
