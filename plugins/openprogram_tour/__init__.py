"""The --demo tour: a scripted model fixes a real bug in a scratch folder, with the real tools."""

import asyncio

from openprogram.api import (
    Command,
    CommandContext,
    Dialect,
    LazyDialect,
    Provider,
    ProviderContext,
    User,
    UserError,
    hookimpl,
)
from openprogram_tour.project import TASK, create_project, is_project

WELCOME = """\
**Welcome to the tour.** The model here is a script, so it needs no key and no network.

The tools and approvals are real. They touch only a scratch folder, `{folder}`, \
which holds a tiny project with one failing test.

Press Enter to send the message below."""


async def start_tour(context: CommandContext) -> None:
    folder = await asyncio.to_thread(create_project)
    context.new_session(cwd=folder, model="tour/scripted")
    context.user.show(WELCOME.format(folder=folder))
    context.user.set_draft(TASK)


class TourProvider(Provider):
    async def prepare(self, model: str, context: ProviderContext, user: User) -> None:
        if not await asyncio.to_thread(is_project, context.cwd):
            raise UserError(
                "The scripted model works only in the tour's scratch folder. "
                "Run `openprogram tui --demo`, or choose a real model with /setup."
            )


@hookimpl
def openprogram_commands() -> list[Command]:
    return [Command("tour", "Take the scripted tour", hidden=True, run=start_tour)]


@hookimpl
def openprogram_providers() -> list[Provider]:
    return [
        TourProvider(
            "tour", "Scripted tour", dialect="tour", kind="scripted", default_model="scripted"
        )
    ]


@hookimpl
def openprogram_dialects() -> list[Dialect]:
    return [LazyDialect("tour", "openprogram_tour.playing")]
