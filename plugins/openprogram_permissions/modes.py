"""/mode, /full-access and /yolo."""

from openprogram.api import Choice, CommandContext, Mode, UserError

MEANINGS: dict[Mode, str] = {
    "ask": "Edits, and commands that write, ask first",
    "accept-edits": "Edits in the workspace go ahead",
    "plan": "Nothing changes until you approve a plan",
    "auto": "Edits and sandboxed commands go ahead; dangerous ones ask",
    "full-access": "As auto, with no sandbox",
    "yolo": "Nothing asks, and there is no sandbox",
}


async def choices(context: CommandContext) -> list[Choice]:
    marks = {context.state.mode: " · in use"}
    return [Choice(name, name, meaning + marks.get(name, "")) for name, meaning in MEANINGS.items()]


async def mode(context: CommandContext) -> None:
    wanted = context.arguments.lower() or await context.user.pick("Mode", await choices(context))
    if not (chosen := next((name for name in MEANINGS if name == wanted), None)):
        raise UserError(f"There is no mode {wanted}. There are: {', '.join(MEANINGS)}.")
    await _switch(context, chosen)


async def full_access(context: CommandContext) -> None:
    await _toggle(context, "full-access", "yolo")


async def yolo(context: CommandContext) -> None:
    await _toggle(context, "yolo")


async def _toggle(context: CommandContext, name: Mode, *wider: Mode) -> None:
    """Turning a mode off also turns off the `wider` ones, which include it."""
    now = context.state.mode
    match context.arguments.lower() or ("off" if now == name else "on"):
        case "on":
            await _switch(context, name)
        case "off":
            await _switch(context, "ask" if now in (name, *wider) else now)
        case _:
            raise UserError(f"/{name} takes on or off.")


async def _switch(context: CommandContext, chosen: Mode) -> None:
    user = context.user
    if chosen == context.state.mode:
        is_meant = True
    elif chosen == "yolo":
        is_meant = (
            await user.ask("Nothing will ask first. Type yolo to turn it on")
        ).strip().lower() == "yolo"
    else:
        is_meant = chosen != "full-access" or await user.confirm(
            "Run commands with no sandbox, unasked?"
        )
    if is_meant:
        context.set_mode(chosen)
    user.tell(f"Mode: {context.state.mode}. {MEANINGS[context.state.mode]}.")
