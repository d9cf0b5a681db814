"""Checkpoints of the folder: reviewing what changed, and taking it back."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from openprogram.api import Command, CommandContext, hookimpl
from openprogram_checkpoints import following

# First, as the report judges a stopped turn by the changes that are noted here.
openprogram_event = hookimpl(following.openprogram_event, tryfirst=True)
# Last, so that what a hook does to the files, as a formatter would, is undone with the call.
openprogram_after_tool = hookimpl(following.openprogram_after_tool, trylast=True)


@hookimpl
def openprogram_commands() -> list[Command]:
    return [
        Command(
            "rewind",
            "Go back to before a turn",
            hint="[turn|undo] [files|conversation|both] [--yes]",
            run=_handler("rewinding", "rewind"),
        ),
        Command(
            "undo",
            "Take back the last call that changed files",
            hint="[--yes]",
            run=_handler("rewinding", "undo"),
        ),
        Command("diff", "Review what changed in the folder", run=_handler("reviewing", "diff")),
        *(
            Command(
                f"changes-{verb}",
                "For the Changes view",
                hidden=True,
                run=_handler("reviewing", verb),
            )
            for verb in ("show", "accept", "unaccept", "revert")
        ),
    ]


@hookimpl
def openprogram_views() -> list[object]:
    from openprogram.api.ui import View
    from openprogram_checkpoints.view import Changes

    return [View("Changes", Changes)]


def _handler(module: str, name: str) -> Callable[[CommandContext], Awaitable[object]]:
    """Its module loads on first use."""
    return lambda context: getattr(import_module(f"{__name__}.{module}"), name)(context)
