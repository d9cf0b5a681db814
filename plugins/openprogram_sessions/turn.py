"""/status, /steer, /cancel and /compact."""

from openprogram.api import CommandContext, TurnEnd, UserError, gist, home_relative, joined
from openprogram_sessions.wording import table


async def status(context: CommandContext) -> None:
    state = context.state
    accepted = [
        ("Queue", joined("accepted", "steers" * each.steer, gist(each.message.in_brief)))
        for each in context.turns.queue
    ]
    rows = [
        ("Name", state.title),
        ("State", "no turn yet" if state.status == "new" else state.status),
        ("Reason", _reason(context)),
        *accepted,
        ("Agent", state.agent) if state.agent else ("Model", state.model or "none yet"),
        ("Mode", state.mode),
        ("Folder", home_relative(state.cwd)),
    ]
    context.user.show(table(("Session", state.id), (row for row in rows if row[1])))


async def steer(context: CommandContext) -> None:
    if not context.arguments:
        raise UserError("Give the message too, as in /steer use the other file.")
    await context.send(context.arguments)


async def cancel(context: CommandContext) -> None:
    if not context.state.busy:
        raise UserError("No turn is running.")
    context.turns.cancel()


async def compact(context: CommandContext) -> None:
    context.turns.compact(context.arguments)


def _reason(context: CommandContext) -> str:
    if call := next(iter(context.turns.waiting()), None):
        return gist(call.question or f"An approval for {call.name} {call.subject}")
    if context.state.busy:
        return context.state.activity
    items = reversed(context.session.items())
    end = next((each for each in items if isinstance(each, TurnEnd) and not each.parent), None)
    return end.reason if end and end.outcome != "completed" else ""
