"""Skills for the model: it sees their names and descriptions, and loads one when it needs it."""

from msgspec import Struct

from openprogram.api import (
    Action,
    Command,
    CommandContext,
    Project,
    Result,
    Skill,
    Tool,
    ToolContext,
    UserError,
    gist,
    home_relative,
    hookimpl,
    markdown_table,
)

BUDGET_CHARACTERS = 12_000
_LONGEST_DESCRIPTION = 1024  # as the Agent Skills specification has it
_LONGEST_CELL = 160


class SkillArguments(Struct, frozen=True):
    name: str
    arguments: str = ""


async def plan_load(wanted: SkillArguments, context: ToolContext) -> Action:
    skills = {skill.name: skill for skill in _for_model(context.session.project)}
    if not (skill := skills.get(wanted.name.lower().lstrip("/"))):
        raise UserError(f"There is no such skill. There are: {', '.join(skills)}.")

    async def load() -> Result:
        return Result(f"{skill.load(wanted.arguments)}\n\n(Its files are in {skill.path.parent}.)")

    return Action(skill.name, load)


async def skills(context: CommandContext) -> None:
    found = {skill.name: skill for skill in context.project.skills()}
    if name := context.arguments.lower().lstrip("/"):
        if not (skill := found.get(name)):
            raise UserError(f"There is no skill called {name}. /skills lists them.")
        where = home_relative(str(skill.path))
        context.user.show(f"**{name}**: {skill.description}\nRun by {_who(skill)}. From `{where}`")
    elif found:
        rows = [(s.name, _who(s), gist(s.description, _LONGEST_CELL)) for s in found.values()]
        context.user.show(markdown_table(("Skill", "Run by", "For"), rows))
    else:
        context.user.tell("There are no skills. One is a SKILL.md in .openprogram/skills/NAME/.")


def _who(skill: Skill) -> str:
    return " or ".join(["you"] * skill.for_user + ["the agent"] * skill.for_model) or "nobody"


def _for_model(project: Project) -> list[Skill]:
    return [skill for skill in project.skills() if skill.for_model]


@hookimpl
def openprogram_context(project: Project) -> str | None:
    if not (offered := _for_model(project)):
        return None
    # With many skills, descriptions shrink before any name is left out.
    room = BUDGET_CHARACTERS - sum(len(skill.name) + 5 for skill in offered)
    share = min(max(room // len(offered), 0), _LONGEST_DESCRIPTION)
    lines = "\n".join(f"- {skill.name}: {skill.description[:share]}" for skill in offered)
    return f"When one of these skills fits the task, load it first:\n{lines[:BUDGET_CHARACTERS]}"


@hookimpl
def openprogram_tools(project: Project) -> list[Tool]:
    tool = Tool("skill", "Load a skill's instructions.", SkillArguments, plan_load, kind="read")
    return [tool] if _for_model(project) else []


@hookimpl
def openprogram_commands() -> list[Command]:
    return [Command("skills", "List the skills, or explain one", hint="[name]", run=skills)]
