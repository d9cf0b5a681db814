"""/search, over every session, and /history, over this one."""

from collections.abc import Sequence

from openprogram.api import (
    Choice,
    CommandContext,
    Compaction,
    Dismissed,
    Hit,
    Item,
    Reply,
    ToolCall,
    TurnEnd,
    UserError,
    UserMessage,
    count,
    gist,
    head_and_tail,
    joined,
    literal,
)
from openprogram_sessions.wording import last_used, table

MAX_QUERY_CHARACTERS = 500
MAX_TURN_CHARACTERS = 200_000


async def hits(context: CommandContext) -> Sequence[Hit]:
    if not 0 < len(context.arguments) <= MAX_QUERY_CHARACTERS:
        raise UserError(f"Give the words to look for, in up to {MAX_QUERY_CHARACTERS} characters.")
    return context.sessions.search(context.arguments)


async def search(context: CommandContext) -> None:
    if not (found := await hits(context)):
        raise UserError("No message has all of those words. Try fewer.")
    if not context.session.is_attended:
        rows = ((h.session.id, h.session.title, last_used(h.session), h.excerpt) for h in found)
        context.user.show(table(("Session", "Title", "Used", "Found"), rows))
        return
    choices = [
        Choice(str(at), hit.session.title, joined(last_used(hit.session), hit.excerpt))
        for at, hit in enumerate(found)
    ]
    try:
        at = await context.user.pick(f"Found in {count(len(found), 'session')}", choices)
    except Dismissed:
        return  # the list may be all that was wanted, so the line doesn't go back to the composer
    hit = found[int(at)]
    if hit.session.id != context.state.id:
        context.resume(hit.session.id)
    number = sum(message.id <= hit.item for message in _prompts(context.session.items()))
    where = f" in turn {number}, which /history {number} shows" if number else ""
    context.user.tell(f"Found{where}: {hit.excerpt}")


async def history(context: CommandContext) -> None:
    items = context.session.items()
    if not (numbered := {str(n): message for n, message in enumerate(_prompts(items), 1)}):
        raise UserError("This session has no turn yet.")
    if not context.arguments and not context.session.is_attended:
        rows = ((number, gist(message.in_brief)) for number, message in numbered.items())
        context.user.show(table(("Turn", "Message"), rows))
        return
    number = context.arguments or await context.user.pick("Read a turn", _choices(numbered, items))
    if number not in numbered:
        raise UserError(f"/history takes a turn's number, from 1 to {len(numbered)}.")
    start, following = numbered[number], numbered.get(str(int(number) + 1))
    turn = (i for i in items if start.id <= i.id and not (following and following.id <= i.id))
    parts = [f"## Turn {number} of {len(numbered)}", *filter(None, map(_as_markdown, turn))]
    context.user.show(head_and_tail("\n\n".join(parts), MAX_TURN_CHARACTERS))


def _prompts(items: Sequence[Item]) -> list[UserMessage]:
    return [i for i in items if isinstance(i, UserMessage) and i.begins_a_turn]


def _choices(numbered: dict[str, UserMessage], items: Sequence[Item]) -> list[Choice]:
    through = max(
        (i.through for i in items if isinstance(i, Compaction) and not i.parent), default=0
    )
    return [
        Choice(n, gist(each.in_brief), joined(f"turn {n}", "compacted" * (each.id <= through)))
        for n, each in reversed(numbered.items())
    ]


def _as_markdown(item: Item) -> str:
    match item:
        case UserMessage(text, parent=0):
            return "\n".join(f"    {line}" for line in text.splitlines())
        case Reply(text, parent=0, discarded=False):
            return text
        case ToolCall(parent=0):
            return "- " + literal(joined(f"{item.name} {gist(item.subject)}", item.status))
        case TurnEnd(outcome) if outcome != "completed":
            return literal(joined(outcome.capitalize(), item.reason))
    return ""
