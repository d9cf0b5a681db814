"""How each kind of item looks."""

from collections.abc import Iterator
from typing import NamedTuple

from openprogram.front.wording import call_name, call_result, compacted, turn_ending
from openprogram.protocol.items import (
    NOTE,
    Compaction,
    Item,
    Notice,
    Thinking,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.settings.config import ThinkingDetail, ToolDetail
from openprogram.text.controls import TAB_CELLS, coloured, one_line, plain, visible
from openprogram.text.phrases import count
from openprogram.text.rows import GUTTER, Row, Span, clip, restyle, row_text, row_width
from openprogram.widgets.block import Block, Drawn, wrapped
from openprogram.widgets.diff import diff_blocks
from openprogram.widgets.markdown import markdown_blocks

INDENT: Row = (("  ", GUTTER),)
_OUTPUT_INDENT: Row = (("      ", GUTTER),)
_MESSAGE_LINES, _MESSAGE_CHARACTERS = 12, 2000
_DIFF_LINES = 24
_OUTPUT_LINES, _FAILURE_LINES = 3, 8
_LONGEST_LINE = 4000
_MARKS = {
    "pending": ("·", "muted"),
    "waiting": ("?", "warning"),
    "running": ("•", "accent"),
    "completed": ("✓", "success"),
    "failed": ("✗", "error"),
}
_LEVELS = {"info": "muted", "warning": "warning", "error": "error"}
_OUTCOMES = {"failed": "error", "incomplete": "warning"}


class Details(NamedTuple):
    thinking: ThinkingDetail = "collapsed"
    tools: ToolDetail = "collapsed"


def item_blocks(item: Item, details: Details) -> list[Block]:
    """For all but streamed markdown, which `entries` feeds as it comes."""
    match item:
        case _ if item.parent and not isinstance(item, ToolCall):
            pass
        case Compaction():
            summary = markdown_blocks(item.summary, INDENT) if details.tools == "expanded" else []
            return [wrapped(((compacted(item), "muted"),), INDENT), *summary]
        case UserMessage():
            return list(_message(item, details.tools == "expanded"))
        case ToolCall():
            return list(_call(item, details.tools))
        case Thinking() if details.thinking == "collapsed" and item.text.strip():
            return [_line((*INDENT, (_gist(item), "muted italic")))]
        case Notice(level="markdown"):
            return markdown_blocks(item.text, INDENT)
        case Notice(level="output"):
            command, _, output = item.text.partition("\n")
            return [wrapped(((visible(command), "bold"),), (), INDENT), *_output(output, INDENT)]
        case Notice():
            return [wrapped(((plain(item.text), _LEVELS[item.level]),), INDENT)]
        case TurnEnd() if words := turn_ending(item):
            return [wrapped(((plain(words), _OUTCOMES.get(item.outcome, "muted")),), INDENT)]
    return []


def call_mark(call: ToolCall) -> Span:
    mark, style = _MARKS.get(call.status, ("–", "muted"))
    return f"{mark} ", style


def child_label(whose: str) -> Block:
    return _line((*INDENT * 2, (whose, "muted")))


def _gist(thinking: Thinking) -> str:
    text = thinking.text.strip()
    line = text[-400:].rpartition("\n")[2] if thinking.streaming else text[:400].partition("\n")[0]
    return one_line(line.replace("**", ""))


def _message(message: UserMessage, in_full: bool) -> Iterator[Block]:
    text = (message.text if in_full else message.in_brief).strip("\n")
    lines = (text if in_full else text[:_MESSAGE_CHARACTERS]).split("\n")
    lines = lines if in_full else lines[:_MESSAGE_LINES]
    for number, line in enumerate(lines):
        first = INDENT if number else (("› ", "gutter accent bold"),)
        yield wrapped(((plain(line[:_LONGEST_LINE]).expandtabs(TAB_CELLS), "bold"),), first, INDENT)
    if (hidden := len(text) - len("\n".join(lines))) > 0:
        more_lines = text.count("\n") + 1 - len(lines)
        yield _more(
            count(more_lines, "more line") if more_lines else count(hidden, "more character"),
            INDENT,
        )
    for attachment in (each for each in message.attachments if each.name != NOTE or in_full):
        about = f" for the model: {attachment.content[:400]}" * (attachment.name == NOTE)
        yield _line((*INDENT, (one_line(f"+ {attachment.name}{about}"), "muted")))
    if in_full and message.expansion:
        yield from _output(message.expansion, INDENT)
    elif message.expansion:
        gist = one_line(message.expansion[:400].partition("\n")[0])
        size = count(message.expansion.count("\n") + 1, "line")
        yield _line((*INDENT, (f"{size}: {gist}", "muted")))


def _call(call: ToolCall, detail: str) -> Iterator[Block]:
    in_full = detail == "expanded"
    if detail == "lean" and call.kind in ("read", "search") and call.status != "failed":
        return
    yield Drawn(lambda width: [_headline(call, width)])
    if in_full:
        yield Drawn(lambda width: _cut_from_headline(call, width))
    if call.parent and not in_full and call.status != "failed":
        return
    if call.diff and call.status == "completed":
        lines = call.diff.removesuffix("\n").split("\n")
        shown = lines if in_full or len(lines) <= _DIFF_LINES + 2 else lines[:_DIFF_LINES]
        yield from diff_blocks("\n".join(shown), call.subject, indent=4)
        if len(shown) < len(lines):
            yield _more(count(len(lines) - len(shown), "more line"), _OUTPUT_INDENT)
    elif call.status in ("denied", "refused") or not call.output.strip():
        return
    elif in_full or (call.status == "failed" and call.kind != "execute"):
        yield from _output(call.output.rstrip(), _OUTPUT_INDENT)
    elif call.kind not in ("read", "search", "edit", "think", "fetch"):
        most = _FAILURE_LINES if call.status == "failed" else _OUTPUT_LINES
        rows = [row for row in coloured(call.output[-_LONGEST_LINE:]) if row_text(row).strip()]
        yield from (_line(_OUTPUT_INDENT + restyle(row, "muted")) for row in rows[-most:])


def _headline(call: ToolCall, width: int) -> Row:
    name: Row = (
        *INDENT * (1 + bool(call.parent)),
        call_mark(call),
        (f"{one_line(call_name(call)):<4}", "bold"),
    )
    result: Row = ((f"  {words}", "muted"),) if (words := one_line(call_result(call))) else ()
    first_line, more, _ = call.subject.strip()[:_LONGEST_LINE].partition("\n")
    subject = visible(first_line).replace("\t", " ") + (" …" if more else "")
    room = max(width - row_width(name) - row_width(result), width // 3)
    return clip((*name, *clip(((f"  {subject}", ""),), room, "…"), *result), width, "…")


def _cut_from_headline(call: ToolCall, width: int) -> list[Row]:
    headline, rows = row_text(_headline(call, width)), []
    for text in (visible(call.subject.strip()), one_line(call_result(call))):
        if text not in headline:
            rows += [row for block in _output(text, _OUTPUT_INDENT) for row in block.rows(width)]
    return rows


def _output(text: str, indent: Row) -> Iterator[Block]:
    return (wrapped(restyle(row, "muted"), indent) for row in coloured(text))


def _more(what: str, indent: Row) -> Block:
    return _line((*indent, (f"… {what}", "muted")))


def _line(row: Row) -> Block:
    return Drawn(lambda width: [clip(row, width, "…")])
