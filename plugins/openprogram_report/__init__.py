"""The report: whether a session's work was checked, from its record and by plain rules."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from openprogram.api import Command, CommandContext, Happening, Session, TurnEnding, hookimpl


@hookimpl
def openprogram_commands() -> list[Command]:
    return [
        Command(
            "report",
            "Show whether the work was checked",
            hint="[id | file | --list] [--record N]",
            run=_handler("report"),
        ),
        Command("report:data", "For views of the report", hidden=True, run=_handler("data")),
        Command("report:record", "For views of a record", hidden=True, run=_handler("record")),
        Command("report:print", "For `openprogram report`", hidden=True, run=_handler("printed")),
    ]


@hookimpl
async def openprogram_event(event: Happening, session: Session) -> str | None:
    if not isinstance(event, TurnEnding):
        return None
    from openprogram_report.closing import close_turn

    return await close_turn(session)


@hookimpl
def openprogram_views() -> list[object]:
    from openprogram.api.ui import View
    from openprogram_report.view import ReportView

    return [View("Report", ReportView)]


def _handler(name: str) -> Callable[[CommandContext], Awaitable[object]]:
    """Its module loads on first use."""
    return lambda context: getattr(import_module(f"{__name__}.commands"), name)(context)
