"""The TODO comments of a project: as a command, as a tool for the agent, and as a view."""

import asyncio
from pathlib import Path

from msgspec import Struct

from openprogram.api import Action, Command, Result, Tool, hookimpl, list_files, looks_secret


def find_todos(folder: Path) -> list[str]:
    files = (name for name in list_files(folder) if name.endswith(".py") and not looks_secret(name))
    return [
        f"{name}:{number} {line.partition('TODO')[2].strip(': ')}"
        for name in files
        if (folder / name).is_file()
        for number, line in enumerate((folder / name).read_text(errors="replace").split("\n"), 1)
        if "TODO" in line
    ]


async def count_todos(context):
    todos = await asyncio.to_thread(find_todos, context.project.workspace.cwd)
    context.user.tell(f"{len(todos)} to do.")


async def list_todos(context):
    return await asyncio.to_thread(find_todos, context.project.workspace.cwd)


class NoArguments(Struct):
    pass


async def plan_todos(arguments, context):
    async def run():
        todos = await asyncio.to_thread(find_todos, context.workspace.cwd)
        return Result("\n".join(todos), summary=f"{len(todos)} found")

    return Action("*.py", run, paths=(context.workspace.cwd,))


@hookimpl
def openprogram_commands():
    return [
        Command("todos", "Count the TODO comments", run=count_todos),
        Command("todos:list", "For the view", run=list_todos, hidden=True),
    ]


@hookimpl
def openprogram_tools():
    return [Tool("todos", "List the TODO comments.", NoArguments, plan_todos, kind="search")]


@hookimpl
def openprogram_views():
    from openprogram.api import ui

    @ui.component
    def Todos(screen):
        todos, set_todos = ui.use_state([])

        async def load():
            set_todos(await screen.query("/todos:list"))

        ui.use_effect(load, [ui.use_store(screen, lambda: screen.state.status)])
        return screen.page([ui.text_block(("☐ ", "accent"), todo) for todo in todos])

    return [ui.View("Todos", Todos)]
