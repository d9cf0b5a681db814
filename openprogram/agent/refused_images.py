"""Going on without images that a model refuses, which would otherwise block every later request."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from openprogram.agent.history import Spoken
from openprogram.protocol.items import Attachment, ToolCall, UserMessage
from openprogram.registry.conversation import ModelError

_LEFT_OUT = "[This image is left out, as the model refused it.]"


class RefusedImages:
    def __init__(self, memory: dict[str, Any]) -> None:
        self._items: dict[str, set[int]] = memory.setdefault("refused images", {})  # by model

    def learn(self, error: ModelError, context: Sequence[Spoken], model: str) -> bool:
        """Whether there is now less to send. An image that is just being sent is handed back."""
        if not error.is_about_images(model):
            return False
        holders = {item.id for item in context if any(each.is_image for each in _attached(item))}
        if isinstance(context[-1], UserMessage) and context[-1].id in holders:
            return False
        self._items.setdefault(model, set()).update(holders)
        return bool(holders)

    def left_out_of(self, context: Sequence[Spoken], model: str) -> Iterator[Spoken]:
        refused = self._items.get(model, ())
        for item in context:
            if item.id in refused and isinstance(item, UserMessage | ToolCall):
                kept = [
                    Attachment(a.name, _LEFT_OUT) if a.is_image else a for a in item.attachments
                ]
                yield replace(item, attachments=kept)
            else:
                yield item


def _attached(item: Spoken) -> list[Attachment]:
    return item.attachments if isinstance(item, UserMessage | ToolCall) else []
