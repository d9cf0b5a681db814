"""/agent, and the commands that running agents offer."""

from openprogram.api import Choice, Command, CommandContext, Project, UserError, markdown_table
from openprogram_agents import pool, recipes
from openprogram_agents.recipes import OURS, Recipe


async def switch(context: CommandContext) -> None:
    user, name = context.user, context.arguments.lower()
    if not name and not context.session.is_attended:
        user.show(markdown_table(("Agent", ""), ((c.label, c.detail) for c in _choices(context))))
        return
    name = name or await user.pick("Which agent?", _choices(context))
    backends = {backend.name: backend for backend in context.backends()}
    if name != OURS and name not in backends:
        names = ", ".join([OURS, *backends])
        raise UserError(f"There is no agent called {name}. There are: {names}.")
    if name in backends and (problem := backends[name].problem):
        raise UserError(problem)
    if context.state.busy:
        raise UserError("A turn is running. Stop it, or wait for its end.")
    context.require_control()
    if recipe := recipes.known(context.project).get(name):
        user.progress(f"Starting {recipe.title}")
        await pool.connect(recipe, context.session)
    else:
        await pool.release(context.session)
    context.set_agent("" if name == OURS else name)
    user.tell(f"The agent is now {backends[name].title if name in backends else OURS}.")


async def choices(context: CommandContext) -> list[Choice]:
    return [] if context.arguments else _choices(context)


def of_running_agents(project: Project) -> list[Command]:
    """As /AGENT:name, and so as /name too where that is free."""
    offered = {
        (link.recipe.name, each.name): _forward(link.recipe, each.name, each.description, each.hint)
        for link in pool.running(project).values()
        for each in link.commands
    }
    return list(offered.values())


def _forward(recipe: Recipe, name: str, description: str, hint: str) -> Command:
    async def prompt(context: CommandContext) -> str:
        if context.state.agent != recipe.name:
            raise UserError(f"/{name} belongs to {recipe.title}. Switch with /agent {recipe.name}.")
        return f"/{name} {context.arguments}".rstrip()

    return Command(f"{recipe.name}:{name}", description, hint=hint, prompt=prompt, source="agent")


def _choices(context: CommandContext) -> list[Choice]:
    def choice(name: str, detail: str) -> Choice:
        return Choice(name, name, detail + " · in use" * (name == (context.state.agent or OURS)))

    return [
        choice(OURS, "The built-in agent"),
        *(
            choice(b.name, b.title + " · not installed" * bool(b.problem))
            for b in context.backends()
        ),
    ]
