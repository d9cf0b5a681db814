"""A message of ours as an agent's prompt."""

from acp import schema

from openprogram.api import Attachment, UserError, UserMessage
from openprogram_agents.link import Link

Block = schema.TextContentBlock | schema.ImageContentBlock


def blocks(message: UserMessage, link: Link, recap: str) -> list[Block]:
    """A prompt has no roles, so a command's earlier messages are quoted."""
    found: list[Block] = [_text(recap)] if recap else []
    for said in message.earlier:
        found += [*map(_attached, said.attachments), _text(f"{said.role}: {said.text}")]
    # The text comes first, as that is where an agent looks for its commands.
    found += [_text(message.sent), *map(_attached, message.attachments)]
    can = link.abilities.prompt_capabilities
    if not (can and can.image) and any(block.type == "image" for block in found):
        raise UserError(f"{link.recipe.title} takes no images. Send the message without them.")
    return found


def _attached(attachment: Attachment) -> Block:
    if attachment.is_image:
        data, mime_type = attachment.content, attachment.media_type
        return schema.ImageContentBlock(type="image", data=data, mime_type=mime_type)
    return _text(attachment.as_text)


def _text(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)
