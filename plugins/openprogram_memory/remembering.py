"""Adding, listing and forgetting notes."""

import asyncio

from msgspec import Struct

from openprogram import api
from openprogram.api import Action, CommandContext, Result, ToolContext, UserError, count, plain
from openprogram_memory.notebook import Notebook, notebooks, within_budget

MAX_NOTE_CHARACTERS = 500


class RememberArguments(Struct, frozen=True, forbid_unknown_fields=True):
    text: str


async def plan_remember(arguments: RememberArguments, context: ToolContext) -> Action:
    note = await _checked(arguments.text)

    async def run() -> Result:
        Notebook.of_project(context.workspace).add(note)
        return Result("Saved for this project.")

    return Action(note, run, note="Later sessions here will read it.", editable="text")


async def remember(context: CommandContext) -> None:
    context.require_control()
    words = context.arguments.split()
    is_for_user = words[:1] == ["--user"]
    note = await _checked(" ".join(words[is_for_user:]))
    workspace = context.project.workspace
    (Notebook.of_user if is_for_user else Notebook.of_project)(workspace).add(note)
    context.user.tell(f"Remembered for {'every' if is_for_user else 'this'} project.")


async def memory(context: CommandContext) -> None:
    match context.arguments.lower().split():
        case []:
            _list(context)
        case ["forget", number]:
            _forget(number, context)
        case _:
            raise UserError("/memory lists the notes, and /memory forget N removes one.")


def _list(context: CommandContext) -> None:
    sections, first = [], 1
    for book in notebooks(context.project.workspace):
        if not (notes := book.notes()):
            continue
        lines = (f"{number}. {api.literal(note)}" for number, note in enumerate(notes, first))
        sections += [f"**{book.title}**, in `{book.place}`", "\n".join(lines)]
        if unseen := len(notes) - len(within_budget(notes)):
            sections.append(f"Over the budget: the agent misses the last {count(unseen, 'note')}.")
        first += len(notes)
    if sections:
        context.user.show("\n\n".join(sections))
    else:
        context.user.tell("There are no notes. /remember TEXT adds one.")


def _forget(number: str, context: CommandContext) -> None:
    context.require_control()
    notes = [(book, note) for book in notebooks(context.project.workspace) for note in book.notes()]
    numbered = {str(position): each for position, each in enumerate(notes, 1)}
    if number not in numbered:
        raise UserError(f"There is no note {number}. /memory lists them.")
    book, note = numbered[number]
    book.remove(note)
    context.user.tell(f"Forgot: {note}")


async def _checked(text: str) -> str:
    if not (note := " ".join(plain(text).split())):
        raise UserError("The note is empty. Say what to remember.")
    if len(note) > MAX_NOTE_CHARACTERS:
        raise UserError(f"A note may have {MAX_NOTE_CHARACTERS} characters. Put more in AGENTS.md.")
    if await asyncio.to_thread(lambda: api.has_credential(note)):  # slow to load
        raise UserError(
            "That seems to hold a credential, so it isn't kept. Say where it is instead."
        )
    return note
