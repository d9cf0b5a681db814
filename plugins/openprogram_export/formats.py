"""A record as markdown, plain text or JSON."""

import json
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from openprogram.api import (
    Attachment,
    Compaction,
    Item,
    Notice,
    Reply,
    Thinking,
    ToolCall,
    TurnEnd,
    UserMessage,
    fenced,
    open_fence,
    plain,
)
from openprogram_export.record import Record


class Section(NamedTuple):
    heading: str
    prose: str = ""  # markdown
    verbatim: Sequence[str] = ()


def as_markdown(record: Record) -> str:
    blocks = [f"# {record.title}", "\n".join(f"- {fact}" for fact in _facts(record))]
    for heading, prose, verbatim in _sections(record):
        blocks += [f"## {heading}", _closed(prose), *map(fenced, filter(None, verbatim))]
    return _document(blocks)


def as_text(record: Record) -> str:
    blocks = [record.title, "\n".join(_facts(record))]
    for heading, prose, verbatim in _sections(record):
        body = "\n\n".join(each.rstrip() for each in (prose, *verbatim) if each)
        blocks.append(f"{heading}\n{textwrap.indent(body, '    ')}")
    return _document(blocks)


def as_json(record: Record) -> str:
    return json.dumps(msgspec.to_builtins(record), indent=2, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Record], str]] = {"md": as_markdown, "txt": as_text, "json": as_json}


def _closed(markdown: str) -> str:
    """A reply that was stopped inside a fence would take the rest of the file with it."""
    return f"{markdown.rstrip()}\n{open_fence(markdown)}".rstrip()


def _facts(record: Record) -> list[str]:
    return [
        f"Session: {record.id}",
        f"Folder: {record.cwd}",
        f"Model: {record.model}",
        f"Last used: {record.updated}",
    ]


def _sections(record: Record) -> Iterator[Section]:
    for item in record.items:
        for section in _sections_of(item):
            yield section._replace(heading="Child agent · " * bool(item.parent) + section.heading)


def _sections_of(item: Item) -> Iterator[Section]:
    match item:
        case UserMessage(text, expansion):
            speaker = "Task" if item.parent else "You"
            earlier = (f"[{said.role}] {said.text}" for said in item.earlier)
            yield Section(speaker, verbatim=[text, *earlier, expansion or ""])
            yield from map(_attached, item.attachments)
        case Reply(text, discarded=False) if text:
            yield Section("Agent", text)
        case Thinking(text, discarded=False) if text:
            yield Section("Thinking", text)
        case ToolCall():
            arguments = json.dumps(item.arguments, indent=2, ensure_ascii=False)
            yield Section(
                f"Tool: {item.name} ({item.status})", "", [arguments, item.diff, item.output]
            )
            yield from map(_attached, item.attachments)
        case Notice(text):
            yield Section("Notice", verbatim=[text])
        case Compaction(summary):
            yield Section("Summary of the turns above", summary)
        case TurnEnd(outcome) if outcome != "completed":
            yield Section(f"Turn {outcome}", verbatim=[item.reason])


def _attached(attachment: Attachment) -> Section:
    note = "The image is left out." * attachment.is_image
    return Section(f"Attached: {attachment.name}", note, [attachment.content])


def _document(blocks: list[str]) -> str:
    return "\n\n".join(plain(block).rstrip() for block in blocks if block) + "\n"
