"""Other agents behind our terminal, over the Agent Client Protocol."""

from functools import partial

from openprogram.api import (
    Backend,
    Command,
    Happening,
    Project,
    Session,
    SessionClosed,
    TurnStarted,
    hookimpl,
)
from openprogram_agents import commands, pool, recipes


@hookimpl
def openprogram_backends(project: Project) -> list[Backend]:
    return [
        Backend(recipe.name, recipe.title, partial(pool.take_turn, recipe), recipe.problem(project))
        for recipe in recipes.known(project).values()
    ]


@hookimpl
def openprogram_commands(project: Project) -> list[Command]:
    return [
        Command(
            "agent",
            "Run this session on another agent",
            hint="[name]",
            run=commands.switch,
            complete=commands.choices,
        ),
        *commands.of_running_agents(project),
    ]


@hookimpl
async def openprogram_event(event: Happening, session: Session) -> None:
    if isinstance(event, SessionClosed):
        await pool.release(session)
    elif isinstance(event, TurnStarted):  # /model may have left an agent behind
        await pool.release(session, unless=session.state.agent)
