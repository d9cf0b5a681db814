"""/thinking."""

from openprogram.api import EFFORTS, Choice, CommandContext, UserError

_DEFAULT = "default"
_LEVELS = (_DEFAULT, *EFFORTS)


async def thinking(context: CommandContext) -> None:
    level = context.arguments.lower()
    if not level and context.session.is_attended:
        level = await context.user.pick("How hard should it think?", await level_choices(context))
    if level and level not in _LEVELS:
        raise UserError(f"There is no level called {level}. There are: {', '.join(_LEVELS)}.")
    if level:
        context.set_effort("" if level == _DEFAULT else level)
    context.user.tell(f"Thinking is {context.state.effort or 'left to the model'}.")


async def level_choices(context: CommandContext) -> list[Choice]:
    current = context.state.effort or _DEFAULT
    choices = [Choice(level, level, "in use" * (level == current)) for level in _LEVELS]
    return [] if context.arguments else choices
