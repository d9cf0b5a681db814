"""The transcript as the model sees it. Between compactions it only grows, so caches stay warm."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal

import msgspec
from msgspec.structs import replace

from openprogram.protocol.items import (
    Attachment,
    Compaction,
    Item,
    Reply,
    Thinking,
    ToolCall,
    UserMessage,
)
from openprogram.registry.conversation import (
    LONGEST_TOOL_NAME,
    CallPart,
    ImagePart,
    Message,
    Part,
    ResultPart,
    TextPart,
    ThinkingPart,
    as_tool_name,
)
from openprogram.text.controls import plain

FromModel = Reply | Thinking | ToolCall
Spoken = UserMessage | FromModel
NO_COMPACTION = Compaction("", through=0)

_SUMMARY = """\
The start of this conversation was compacted. What the user typed in it, word for word:
{typed}

A summary of the rest:
<summary>
{summary}
</summary>"""


def latest_compaction(items: Sequence[Item]) -> Compaction:
    return next((item for item in reversed(items) if isinstance(item, Compaction)), NO_COMPACTION)


def spoken(items: Iterable[Item]) -> list[Spoken]:
    return [item for item in items if isinstance(item, Spoken) and _counts(item)]


def in_context(items: Sequence[Item], compaction: Compaction) -> list[Spoken]:
    """What the model sees: a summary in place of what `compaction` covers, then the rest."""
    everything = spoken(items)
    covered = [item for item in everything if item.id <= compaction.through]
    rest = [_shortened(item, compaction) for item in everything[len(covered) :]]
    if not covered:
        return rest
    messages = [item for item in covered if isinstance(item, UserMessage)]
    typed = (f"<user>\n{item.typed}\n</user>" for item in messages if item.id != compaction.spared)
    opening = UserMessage(_SUMMARY.format(typed="\n".join(typed), summary=compaction.summary))
    return [opening, *(item for item in covered if item.id == compaction.spared), *rest]


def to_messages(items: Iterable[Spoken], model: str) -> list[Message]:
    messages: list[Message] = []

    def extend(role: Literal["user", "assistant"], parts: list[Part]) -> None:
        if messages and messages[-1].role == role:
            messages[-1].parts.extend(parts)
        elif parts:
            messages.append(Message(role, parts))

    for step in steps(items):
        if isinstance(message := step[0], UserMessage):
            for each in message.earlier:
                if each.role == "assistant" and not messages:
                    extend("user", [TextPart(message.text)])
                extend(
                    each.role,
                    [*_attached(each.attachments), *[TextPart(each.text)] * bool(each.text)],
                )
            extend("user", [*_attached(message.attachments), TextPart(message.sent)])
        elif not all(isinstance(item, Thinking) for item in step):
            calls = [item for item in step if isinstance(item, ToolCall)]
            extend("assistant", [part for item in step for part in _model_parts(item, model)])
            extend(
                "user",
                [*map(_result, calls), *(p for c in calls for p in _attached(c.attachments))],
            )
    return messages


def steps(items: Iterable[Spoken]) -> list[list[Spoken]]:
    """A user's message, or one response with its results. Nothing may cut through one."""
    grouped = groupby(
        items, key=lambda item: id(item) if isinstance(item, UserMessage) else item.step
    )
    return [list(group) for _, group in grouped]


def _shortened(item: Spoken, compaction: Compaction) -> Spoken:
    if isinstance(item, ToolCall) and (summary := compaction.results.get(item.id)):
        return replace(
            item, output=f"[Too long for the window, so summarised]\n{summary}", attachments=[]
        )
    return item


def _counts(item: Spoken) -> bool:
    if isinstance(item, UserMessage):
        return not item.withdrawn
    if isinstance(item, Reply):
        return not item.discarded and bool(item.text.strip())
    return bool(item.call_id) if isinstance(item, ToolCall) else not item.discarded


def _model_parts(item: Spoken, model: str) -> Iterator[Part]:
    if isinstance(item, UserMessage):
        return
    echo = item.echo if item.model == model else ""
    if isinstance(item, Reply):
        yield TextPart(item.text, echo)
    elif isinstance(item, ToolCall):
        name = as_tool_name(item.name)[:LONGEST_TOOL_NAME]  # a garbled one fails every request
        yield CallPart(item.call_id, name, msgspec.json.encode(item.arguments).decode(), echo)
    elif item.model == model:
        yield ThinkingPart(item.text, echo)


def _result(call: ToolCall) -> ResultPart:
    # A file's bytes must reach the model as they are; a program's colours are only noise.
    output = plain(call.output) if call.kind == "execute" else call.output
    return ResultPart(call.call_id, output or "(no output)", call.status != "completed")


def _attached(attachments: list[Attachment]) -> Iterator[Part]:
    for each in attachments:
        if each.is_image:
            yield ImagePart(each.media_type, each.content)
        else:
            yield TextPart(each.as_text)
