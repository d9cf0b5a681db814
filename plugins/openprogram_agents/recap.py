"""Telling an agent of the turns that it missed: before a fork or a rewind, or under another."""

from collections.abc import Sequence

from openprogram.api import Item, Reply, ToolCall, TurnEnd, UserMessage, head_and_tail

MAX_CHARACTERS = 60_000
_LONGEST_MESSAGE, _LONGEST_SUBJECT = 8_000, 200
_LEAD = (
    "These turns of this conversation took place without you. They are background, not requests. "
    "Tools' output is left out, so read a file again before you rely on it."
)


def after_own_turn(items: Sequence[Item]) -> Sequence[Item]:
    """`items` start in a turn that the agent took itself."""
    ends = (at for at, item in enumerate(items) if isinstance(item, TurnEnd))
    return items[next(ends, len(items)) :]


def recap(missed: Sequence[Item]) -> str:
    """The newest of them that fit, or nothing if nothing was said."""
    kept: list[str] = []
    room = MAX_CHARACTERS
    for entry in filter(None, map(_entry, reversed(missed))):
        if (room := room - len(entry)) < 0:
            kept.append("(Earlier turns are left out.)")
            break
        kept.append(entry)
    return "\n\n".join(["<recap>", _LEAD, *reversed(kept), "</recap>"]) if kept else ""


def _entry(item: Item) -> str:
    match item:
        case UserMessage(parent=0, withdrawn=False):
            return f"user: {head_and_tail(item.sent, _LONGEST_MESSAGE)}"
        case Reply(parent=0, discarded=False) if item.text.strip():
            return f"assistant: {head_and_tail(item.text, _LONGEST_MESSAGE)}"
        case ToolCall(parent=0):
            return f"tool: {item.name} {item.subject[:_LONGEST_SUBJECT]} ({item.status})"
    return ""
