"""How each kind of item looks."""

from openprogram.front.wording import call_name, call_result, compacted, turn_ending
from openprogram.protocol.items import (
    NOTE,
    Compaction,
    Item,
    Notice,
    Reply,
    Thinking,
    ToolCall,
    TurnEnd,
    UserMessage,
)
from openprogram.text.controls import one_line, visible
from openprogram.text.phrases import head_and_tail
from openprogram.web.code import diff, output
from openprogram.web.markdown import markdown
from openprogram.web.markup import Html, some, tag

_LONGEST_MESSAGE = 20_000
_LONGEST_HEADLINE = 400
_DIFF_LINES, _SHORT_DIFF_LINES = 500, 26
_OUTPUT_LINES, _FAILURE_LINES = 3, 8
_MARKS = {"pending": "·", "waiting": "?", "running": "•", "completed": "✓", "failed": "✗"}
_OUTCOMES = {"failed": "error", "incomplete": "warning"}


def item_parts(item: Item) -> list[Html]:
    match item:
        case ToolCall():
            return _call(item)
        case _ if item.parent:
            pass
        case UserMessage():
            return [_message(item)]
        case Reply() if item.text.strip():
            return [
                tag("div.muted", markdown(item.text)) if item.discarded else markdown(item.text)
            ]
        case Thinking() if text := item.text.strip():
            if item.streaming:
                return [tag("p.thinking", one_line(text[-_LONGEST_HEADLINE:].rpartition("\n")[2]))]
            gist = one_line(text[:_LONGEST_HEADLINE].partition("\n")[0].replace("**", ""))
            return [tag("details.muted", tag("summary.thinking", gist), markdown(text))]
        case Compaction():
            return [tag("details.muted", tag("summary", compacted(item)), markdown(item.summary))]
        case Notice(level="markdown"):
            return [markdown(item.text)]
        case Notice(level="output"):
            return [output(item.text)]
        case Notice():
            return [tag(f"p.notice.{item.level}", item.text)]
        case TurnEnd() if words := turn_ending(item):
            return [tag(f"p.notice.{_OUTCOMES.get(item.outcome, 'info')}", words)]
    return []


def _message(message: UserMessage) -> Html:
    attached = (tag("div.muted", f"+ {a.name}") for a in message.attachments if a.name != NOTE)
    sent = message.expansion or ""
    return tag(
        "div.said",
        tag("p", head_and_tail(message.text.strip("\n"), _LONGEST_MESSAGE)),
        *attached,
        sent and tag("details.muted", tag("summary", "What was sent"), output(sent)),
    )


def _call(call: ToolCall) -> list[Html]:
    subject = one_line(visible(call.subject[:_LONGEST_HEADLINE]))
    headline = tag(
        "summary",
        tag(f"span.mark.{call.status}", _MARKS.get(call.status, "–"), title=call.status),
        tag("b", call_name(call)),
        tag("span.subject", subject),
        some("span.muted", call_result(call)),
    )
    selector = "details.call.child" if call.parent else "details.call"
    if call.diff and call.status == "completed":
        is_short = call.diff.count("\n") <= _SHORT_DIFF_LINES and not call.parent
        return [tag(selector, headline, diff(call.diff, call.subject, _DIFF_LINES), open=is_short)]
    whole_subject = output(visible(call.subject)) if subject != call.subject else ""
    body = output(call.output or call.reason or "No output.")
    return [tag(selector, headline, whole_subject, body), *_last_lines(call)]


def _last_lines(call: ToolCall) -> list[Html]:
    is_telling = call.status == "failed" or (
        call.kind in ("execute", "other") and call.status in ("running", "completed")
    )
    lines = [line for line in call.output[-4000:].split("\n") if line.strip()]
    most = _FAILURE_LINES if call.status == "failed" else _OUTPUT_LINES
    selector = "div.tail.child" if call.parent else "div.tail"
    return [tag(selector, output("\n".join(lines[-most:])))] if is_telling and lines else []
