"""Plan mode. The model hears of it beside the message, so that the system prompt stays as it is."""

import re

from openprogram.api import (
    CommandContext,
    Happening,
    MessageDelivered,
    Mode,
    Replied,
    Session,
    SessionOpened,
    UserMessage,
)

_BRIEF = (
    "Plan mode is on: you can read and search, and all else is refused. Look into the request, "
    "then reply with a short, concrete plan. The user will approve it or ask for changes."
)
_OVER = "Plan mode is off."
_NOT_YET = "Not yet"
_YES = re.compile(
    r"(?:(?:y|yes|ok|okay|go|go ahead|approve|approved|proceed|do it|looks good)\b[ ,.!]*"
    r"(?:please\b[ ,.!]*)?){1,4}",
    re.IGNORECASE,
)
_GO_AHEADS: dict[str, Mode] = {
    "Approve, and ask before each edit": "ask",
    "Approve, and accept edits": "accept-edits",
    "Approve, and go on in auto mode": "auto",
}


async def plan(context: CommandContext) -> None:
    if context.arguments.lower() == "off":
        context.set_mode("ask" if context.state.mode == "plan" else context.state.mode)
        context.user.tell(f"{_OVER} Mode: {context.state.mode}.")
        return
    context.set_mode("plan")
    if context.arguments.lower() in ("", "on"):
        context.user.tell("Plan mode is on. Say what you want planned.")
    else:
        await context.send(context.arguments)


async def openprogram_event(event: Happening, session: Session) -> str | None:
    if isinstance(event, SessionOpened) and session.state.forked_from:
        session.publish("planning", _was_last_told_to_plan(session) or None)
    is_planning, was_briefed = session.state.mode == "plan", "planning" in session.state.published
    if isinstance(event, MessageDelivered) and (is_planning or was_briefed):
        # With every message, as compaction drops notes.
        session.publish("planning", is_planning or None)
        return _BRIEF if is_planning else _OVER
    if not (isinstance(event, Replied) and is_planning and session.is_attended):
        return None
    answer = await session.ask("Go ahead with the plan above?", [*_GO_AHEADS, _NOT_YET])
    answer = "" if answer == _NOT_YET else answer
    if answer in _GO_AHEADS:
        session.set_mode(_GO_AHEADS[answer])
    elif not _YES.fullmatch(answer.strip()):
        if answer and session.state.mode != "plan":  # the user has left it meanwhile
            session.publish("planning", None)
            return f"{answer}\n\n{_OVER}"
        return answer or None
    elif session.state.mode == "plan":  # else the user has picked another meanwhile
        session.set_mode("ask")
    session.publish("planning", None)
    return f"The plan is approved. {_OVER} Carry it out."


def _was_last_told_to_plan(session: Session) -> bool:
    for item in reversed(session.items()):
        if isinstance(item, UserMessage) and not item.withdrawn:
            said = [item.text, *item.notes]
            if _BRIEF in said or any(_OVER in each for each in said):
                return _BRIEF in said
    return False
