"""Each session's link to its agent. This is the one door to the modules that load the SDK."""

import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from openprogram.api import Outcome, Project, Recorder, Session, UserMessage
from openprogram_agents.recipes import Recipe

if TYPE_CHECKING:
    from openprogram_agents.link import Link

_LINKS, _LOCK = "agents.links", "agents.lock"


def running(project: Project) -> "dict[str, Link]":
    """By the id of our session."""
    links: dict[str, Link] = project.memory.setdefault(_LINKS, {})
    return links


async def take_turn(recipe: Recipe, message: UserMessage, recorder: Recorder) -> Outcome:
    link = await connect(recipe, recorder.session)
    from openprogram_agents.turn import Turn

    return await Turn(link, recorder).run(message)


async def connect(recipe: Recipe, session: Session) -> "Link":
    await asyncio.to_thread(import_module, "openprogram_agents.turn")
    from openprogram_agents.link import Link

    async with session.memory.setdefault(_LOCK, asyncio.Lock()):
        link = running(session.project).get(session.state.id)
        if not (link and link.recipe == recipe and link.is_alive):
            await release(session)
            link = running(session.project)[session.state.id] = await Link.open(recipe, session)
        return link


async def release(session: Session, unless: str = "") -> None:
    links = running(session.project)
    if (link := links.get(session.state.id)) and link.recipe.name != unless:
        del links[session.state.id]
        await link.close()
