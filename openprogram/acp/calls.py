"""A tool call, as an editor shows it."""

import os
import re
from collections.abc import Iterator
from typing import Any

from acp import schema

from openprogram.front import wording
from openprogram.protocol.items import ToolCall
from openprogram.text.controls import one_line, plain, visible
from openprogram.text.phrases import fenced, head_and_tail

_STATUSES = {
    "pending": "pending",
    "waiting": "pending",
    "running": "in_progress",
    "completed": "completed",
}
_HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@.*\n", re.MULTILINE)
_LONGEST_OUTPUT = 20_000
_LONGEST_TITLE = 200


def describe(call: ToolCall, id: str, cwd: str) -> dict[str, Any]:
    """The fields that a call's start, its updates and its permission request have in common."""
    has_file = call.subject and (call.kind in ("read", "edit") or call.diff)
    path = os.path.join(cwd, os.path.expanduser(call.subject)) if has_file else ""
    first_hunk = _HUNK.search(call.diff)
    line = int(first_hunk[1]) if first_hunk else None
    title = call.question or f"{wording.call_name(call)} {call.subject}"[:_LONGEST_TITLE]
    return {
        "tool_call_id": id,
        "title": one_line(title),
        "kind": call.kind,
        "status": _STATUSES.get(call.status, "failed"),
        "locations": [schema.ToolCallLocation(path=path, line=line)] if path else [],
        "content": [*_diffs(call.diff, path), *map(as_content, filter(None, _remarks(call)))],
        "raw_input": call.arguments,
    }


def text_block(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(type="text", text=text)


def as_content(text: str) -> schema.ContentToolCallContent:
    return schema.ContentToolCallContent(type="content", content=text_block(text))


def as_code(text: str) -> str:
    """So that an editor doesn't read it as markdown."""
    return fenced(text) if text.strip() else ""


def _remarks(call: ToolCall) -> list[str]:
    if call.status == "waiting" and not call.question:
        request = "" if call.diff else wording.call_request(call)
        return [as_code("\n".join(map(visible, request.split("\n")))), plain(call.reason)]
    if call.diff and call.status == "completed":
        return []
    return [as_code(plain(head_and_tail(call.output, _LONGEST_OUTPUT)))]


def _diffs(diff: str, path: str) -> Iterator[schema.FileEditToolCallContent]:
    """One for each hunk, as the log keeps no whole files."""
    for hunk in _HUNK.split(diff)[2::2]:
        lines = re.findall(r"^([-+ ])(.*\n?)(\\.*)?", hunk, re.MULTILINE)
        old, new = (
            "".join(
                text.removesuffix("\n") if is_unended else text
                for sign, text, is_unended in lines
                if sign != other_side
            )
            for other_side in "+-"
        )
        yield schema.FileEditToolCallContent(
            type="diff", path=path, old_text=old or None, new_text=new
        )
