"""Answering by command, for those who can't or won't use the card."""

from openprogram.api import (
    CommandContext,
    Decide,
    ToolCall,
    UserError,
    gist,
    literal,
    markdown_table,
)


async def approvals(context: CommandContext) -> None:
    if not (waiting := context.turns.waiting()):
        context.user.tell("Nothing in this session is waiting for you.")
        return
    rows = [
        (str(c.id), c.name, c.question or literal(gist(c.subject, 200)), c.reason) for c in waiting
    ]
    context.user.show(markdown_table(("Id", "Tool", "Wants", "Why it asks"), rows))


async def approve(context: CommandContext) -> None:
    call, word = _meant(context, question=False)
    if word.lower() not in ("", "session", "always"):
        raise UserError("After the id, /approve takes session, always or nothing.")
    if word and not call.rules:
        raise UserError("No rule can cover this call, so it can only be approved once.")
    scope = "always" if word.lower() == "always" else "session" if word else "once"
    context.turns.decide(Decide(call.id, approve=True, scope=scope))  # type: ignore[arg-type]


async def deny(context: CommandContext) -> None:
    call, reason = _meant(context, question=False)
    context.turns.decide(Decide(call.id, approve=False, feedback=reason.strip('"')))


async def clarify(context: CommandContext) -> None:
    call, answer = _meant(context, question=True)
    if not answer:
        raise UserError(f"Give the answer after /clarify. The question is: {call.question}")
    context.turns.decide(Decide(call.id, approve=True, feedback=call.answer_meant_by(answer)))


def _meant(context: CommandContext, *, question: bool) -> tuple[ToolCall, str]:
    """The call that the arguments name, or the only one; and the rest of them."""
    waiting = {
        str(call.id): call for call in context.turns.waiting() if bool(call.question) == question
    }
    first, _, rest = context.arguments.partition(" ")
    if first in waiting and (rest or not question):
        return waiting[first], rest.strip()
    if not waiting or (context.arguments.isdecimal() and not question):
        raise UserError(f"No such {'question' if question else 'approval'} is waiting.")
    if len(waiting) > 1:
        raise UserError(f"Several are waiting. Say which: {', '.join(waiting)}.")
    return next(iter(waiting.values())), context.arguments
