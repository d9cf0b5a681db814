"""MCP's content blocks, as our results and prompts."""

import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby

import mcp_types as types

from openprogram.api import Attachment, Prompt, Result, Said, UserError, count, image_attachment

_MOST_IMAGES = 8
_Contents = types.TextResourceContents | types.BlobResourceContents


@dataclass
class _Gathered:
    """What can't be passed on leaves a note, so that the model knows of it."""

    texts: list[str] = field(default_factory=list)
    images: list[Attachment] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n\n".join(self.texts)

    def add(self, block: types.ContentBlock | _Contents) -> None:
        match block:
            case types.TextContent() | types.TextResourceContents():
                self.texts.append(block.text)
            case types.ImageContent():
                self._add_binary(f"image {len(self.images) + 1}", block.mime_type, block.data)
            case types.AudioContent():
                self._add_binary("audio", block.mime_type, block.data)
            case types.BlobResourceContents():
                self._add_binary(block.uri, block.mime_type or "binary data", block.blob)
            case types.EmbeddedResource():
                self.texts.append(f"[Resource {block.resource.uri}]")
                self.add(block.resource)
            case types.ResourceLink():
                self.texts.append(f"[Resource link {block.uri}: {block.description or block.name}]")

    def _add_binary(self, name: str, media_type: str, encoded: str) -> None:
        try:
            data = base64.b64decode(encoded)
            if media_type.startswith("text/") or media_type.endswith(("json", "xml")):
                self.texts.append(data.decode(errors="replace"))
            elif media_type.startswith("image/") and len(self.images) < _MOST_IMAGES:
                self.images.append(image_attachment(name, data))
            else:
                self.texts.append(f"[Left out: {name}, {count(len(data), 'byte')} of {media_type}]")
        except UserError as error:
            self.texts.append(f"[Left out: {error}]")
        except ValueError:
            self.texts.append(f"[Left out: {name} is not valid base64]")

    def result(self, failed: bool = False) -> Result:
        images = count(len(self.images), "image") if self.images else ""
        return Result(self.text or f"[{images or 'No output'}]", images, failed, self.images)


def of_call(answer: types.CallToolResult) -> Result:
    gathered, structured = _gather(answer.content), answer.structured_content
    if structured is not None and not any(_repeats(text, structured) for text in gathered.texts):
        gathered.texts.append(json.dumps(structured, ensure_ascii=False))
    return gathered.result(answer.is_error)


def of_resource(answer: types.ReadResourceResult) -> Result:
    return _gather(answer.contents).result()


def of_prompt(answer: types.GetPromptResult) -> Prompt:
    turns: list[Said] = []
    for role, messages in groupby(answer.messages, key=lambda message: message.role):
        gathered = _gather(message.content for message in messages)
        names = ", ".join(image.name for image in gathered.images)
        turns.append(Said(role, gathered.text or (names and f"[{names}]"), gathered.images))
    if not turns:
        raise UserError("The server's prompt is empty.")
    if turns[-1].role == "assistant":  # not every provider will continue its own message
        turns.append(Said("user", "Continue."))
    *earlier, last = turns
    return Prompt(last.text, last.attachments, earlier)


def _gather(blocks: Iterable[types.ContentBlock | _Contents]) -> _Gathered:
    gathered = _Gathered()
    for block in blocks:
        gathered.add(block)
    return gathered


def _repeats(text: str, structured: object) -> bool:
    """Most servers send it twice, for clients that read only text."""
    if isinstance(structured, dict) and [*structured.values()] == [text]:
        return True
    try:
        return bool(structured == json.loads(text))
    except (ValueError, RecursionError):
        return False
