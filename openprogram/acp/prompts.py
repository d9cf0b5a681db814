"""An editor's prompt as a `Submit`."""

import base64
import os
from collections.abc import Sequence
from urllib.parse import urlsplit
from urllib.request import url2pathname

from acp import schema

from openprogram.errors import UserError
from openprogram.protocol.images import image_attachment
from openprogram.protocol.items import Attachment
from openprogram.protocol.requests import Submit, new_key
from openprogram.registry.invocation import parse
from openprogram.text.mentions import as_mention, find_mentions


def submission(blocks: Sequence[object], cwd: str) -> Submit:
    text = ""
    attachments: list[Attachment] = []
    mentions: list[str] = []
    for block in blocks:
        match block:
            case schema.TextContentBlock():
                words = block.text
                mentions += find_mentions(words)
            case schema.ImageContentBlock():
                words = f"[image #{sum(each.is_image for each in attachments) + 1}]"
                attachments.append(_image(words, block.data))
            case schema.ResourceContentBlock(uri=uri) if path := _path(uri, cwd):
                words = as_mention(path).rstrip() + _selected_lines(uri)
                mentions.append(path)
            case schema.ResourceContentBlock():
                words = f"[{block.name}]({block.uri})"
            case schema.EmbeddedResourceContentBlock(resource=resource):
                words = _name(resource.uri, cwd)
                attachments.append(
                    Attachment(words, resource.text)
                    if isinstance(resource, schema.TextResourceContents)
                    else _image(words, resource.blob)
                )
                words = f"[{words}]" if parse(words) else words  # /notes.txt is no command
            case _:
                raise UserError("A prompt can hold text, images and files, but no audio.")
        is_apart = not text[-1:].strip() or not words[:1].strip()
        text += words if is_apart else f" {words}"
    return Submit(new_key(), text, attachments, mentions, steer=False)


def _image(name: str, encoded: str) -> Attachment:
    try:
        return image_attachment(name, base64.b64decode(encoded))
    except ValueError:
        raise UserError(f"{name} is not base64.") from None


def _path(uri: str, cwd: str) -> str:
    """Empty unless it names a file on this machine."""
    if not uri.startswith(("file:///", "file://localhost/")):
        return ""
    return url2pathname(urlsplit(uri).path).removeprefix(cwd + os.sep)


def _name(uri: str, cwd: str) -> str:
    return path + _selected_lines(uri) if (path := _path(uri, cwd)) else uri


def _selected_lines(uri: str) -> str:
    return "".join(uri.partition("#")[1:])
