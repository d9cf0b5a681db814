"""Bulky things in a draft: long pastes and images, each shown as one marker."""

import os
import re
import shlex
from urllib.parse import unquote

from openprogram.protocol.images import MAX_IMAGE_BYTES, image_attachment
from openprogram.protocol.items import Attachment, UserMessage
from openprogram.registry.invocation import as_typed
from openprogram.text.document import Chip, Document, Parts
from openprogram.text.phrases import paste_label

MAX_PLAIN_LINES, MAX_PLAIN_CHARACTERS = 10, 1000
_IMAGE_FILE = re.compile(r"\.(png|jpe?g|gif|webp)['\"]?\s*\Z", re.IGNORECASE)


def as_part(text: str) -> str | Chip:
    lines = text.count("\n") + (not text.endswith("\n"))
    if lines <= MAX_PLAIN_LINES and len(text) <= MAX_PLAIN_CHARACTERS:
        return text
    return Chip(paste_label(text), text)


def image_chip(document: Document, data: bytes, name: str = "The image") -> Chip:
    image = image_attachment(name, data)
    taken = {chip.label for chip in document.chips.values()}
    label = next(label for n in range(1, 1 << 16) if (label := f"[image #{n}]") not in taken)
    return Chip(label, image.content, image.media_type)


def dropped_images(document: Document, text: str) -> Parts:
    """Terminals paste dropped files as their full paths: bare, quoted, escaped or as URLs."""
    if len(text) > MAX_PLAIN_CHARACTERS or not _IMAGE_FILE.search(text):
        return []
    text = text.strip()
    urls = [unquote(line.strip().removeprefix("file://")) for line in text.split("\n")]
    for paths in ([text], [text.strip("'\"")], urls, _shell_words(text)):
        if paths and all(map(_is_an_image_file, paths)):
            chips: Parts = []
            for path in paths:
                with open(path, "rb") as file:
                    data, name = file.read(MAX_IMAGE_BYTES + 1), os.path.basename(path)
                chips += [image_chip(document.insert_parts(chips), data, name), " "]
            return chips[:-1]
    return []


def images_in(document: Document) -> list[Attachment]:
    chips = (part for part in document.parts() if isinstance(part, Chip) and part.media_type)
    return [Attachment(chip.label, chip.content, chip.media_type) for chip in chips]


def as_draft(text: str, images: list[Attachment]) -> Parts:
    """Text with each image back in the place of its label."""
    chips = {image.name: Chip(image.name, image.content, image.media_type) for image in images}
    pieces = re.split(r"(\[image #\d+\])", text) if chips else [text]
    return [chips.pop(piece) if piece in chips else piece for piece in pieces if piece]


def unsent_draft(messages: list[UserMessage]) -> Parts:
    return [part for message in messages for part in ("\n", *_as_written(message))][1:]


def _as_written(message: UserMessage) -> Parts:
    """What was pasted collapses again, and what was typed can again mention files."""
    text, images = message.text, [each for each in message.attachments if each.is_image]
    parts: Parts = [as_typed(message).removesuffix(text)]
    at = 0
    for start, end in message.pastes:
        pasted = text[start:end]
        parts += [*as_draft(text[at:start], images), Chip(paste_label(pasted), pasted)]
        at = end
    return [part for part in (*parts, *as_draft(text[at:], images)) if part]


def _is_an_image_file(path: str) -> bool:
    is_there = os.path.isabs(path) and os.path.isfile(path) and os.access(path, os.R_OK)
    return is_there and bool(_IMAGE_FILE.search(path))


def _shell_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []
