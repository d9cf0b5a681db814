"""/queue: adding to it, and editing, removing or sending what waits there."""

import re

from openprogram.api import Choice, CommandContext, Queued, UserError, gist
from openprogram_sessions.wording import table

_NUMBERED = re.compile(r"(edit|send|remove) (\d{1,6})")
_ACTIONS = (
    Choice("edit", "Edit it", "back to the composer"),
    Choice("send", "Send it now", "into the running turn, or as a new one"),
    Choice("remove", "Remove it"),
)


async def queue(context: CommandContext) -> None:
    waiting = list(context.turns.queue)
    numbered = _NUMBERED.fullmatch(context.arguments)
    if not _is_an_order(context.arguments):
        await context.send(context.arguments, steer=False)
    elif not waiting:
        raise UserError("Nothing is queued. /queue TEXT adds a message.")
    elif numbered:
        if not 0 < int(numbered[2]) <= len(waiting):
            raise UserError(f"Give a message's number, from 1 to {len(waiting)}.")
        await _act(context, numbered[1], waiting[int(numbered[2]) - 1])
    elif context.arguments == "clear":
        for each in waiting:
            await _act(context, "remove", each)
    elif context.arguments == "resume":
        context.turns.resume_queue()
    elif context.session.is_attended and not context.arguments:
        await _pick_and_act(context, waiting)
    else:
        rows = (
            (str(number), gist(each.message.in_brief)) for number, each in enumerate(waiting, 1)
        )
        context.user.show(table(("Number", "Message"), rows))


def _is_an_order(text: str) -> bool:
    return text in ("", "list", "resume", "clear") or bool(_NUMBERED.fullmatch(text))


async def _pick_and_act(context: CommandContext, waiting: list[Queued]) -> None:
    choices = [
        Choice(str(at), gist(each.message.in_brief), "steers the turn" * each.steer)
        for at, each in enumerate(waiting)
    ]
    chosen = waiting[int(await context.user.pick("Queued messages", choices))]
    await _act(context, await context.user.pick(gist(chosen.message.in_brief), _ACTIONS), chosen)


async def _act(context: CommandContext, action: str, chosen: Queued) -> None:
    if chosen not in context.turns.queue:  # the queue moves while a question is open
        raise UserError("That message is no longer waiting.")
    if action == "edit" and not context.session.is_attended:
        raise UserError("There is no composer here. Remove the message, and queue another.")
    if action == "send":
        context.turns.promote(context.turns.queue.index(chosen))
        return
    if action == "edit" and any(each.is_image for each in chosen.message.attachments):
        raise UserError("Its image would be lost. Up, in an empty composer, keeps it.")
    message = context.turns.unqueue(context.turns.queue.index(chosen))
    if action == "remove":
        context.user.tell(f"Removed “{gist(message.in_brief)}”.")
    else:
        goes_back = not (chosen.steer or _is_an_order(message.text))
        context.user.hand_back(message, prefix="/queue " * goes_back)
