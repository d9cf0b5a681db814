"""/report, and the hidden commands behind the views and `openprogram report`."""

import asyncio
import re
import textwrap
import time
from collections.abc import Sequence
from pathlib import Path

import msgspec

from openprogram.api import (
    Choice,
    CommandContext,
    Item,
    SessionState,
    UserError,
    age,
    home_relative,
    joined,
    split_arguments,
)
from openprogram_report.printing import as_text
from openprogram_report.records import record_of
from openprogram_report.reporting import report_on
from openprogram_report.shapes import Record, Report, Trace
from openprogram_report.transcripts import read_transcript
from openprogram_report.transcripts.recent import DAYS, Recent, recent_sessions

_NONE_RECENT = f"Claude Code and Codex have no session from the last {DAYS} days."


class Order(msgspec.Struct, frozen=True):
    """What was asked for, by /report or on the command line."""

    target: str = ""
    listing: bool = False
    record: int = 0


async def report(context: CommandContext) -> None:
    order = _parsed(context.arguments)
    if order == Order() and context.open_view("Report"):
        return
    if order.listing and context.session.is_attended:
        order = Order(await _pick_recent(context))
    text, _ = await _fulfil(context, order)
    context.user.show(textwrap.indent(text, "    "))  # as code, so that it stays text


async def data(context: CommandContext) -> Report:
    if not (given := re.fullmatch(r"(?:--until[ =]+(\d{1,18}))?", context.arguments.strip())):
        raise UserError("/report:data takes nothing, or --until and an item's number.")
    return await asyncio.to_thread(report_on, await _find(context, ""), int(given[1] or 0))


async def record(context: CommandContext) -> Record:
    id = _number(context.arguments.strip())
    return await asyncio.to_thread(record_of, await _find(context, ""), id)


async def printed(context: CommandContext) -> tuple[str, object]:
    try:
        order = msgspec.json.decode(context.arguments, type=Order)
    except msgspec.DecodeError:
        raise UserError("This is for `openprogram report`. Try /report.") from None
    if not order.target and not order.listing:
        order = Order(_latest_here(context).id, record=order.record)
    return await _fulfil(context, order)


def _parsed(arguments: str) -> Order:
    match [argument[0] for argument in split_arguments(arguments)]:
        case ["--list"]:
            return Order(listing=True)
        case [*target, "--record", number] if len(target) < 2:
            return Order("".join(target), record=_number(number))
        case [*target] if len(target) < 2 and not arguments.startswith("-"):
            return Order("".join(target))
    raise UserError("/report takes one id or file, then --record N if you like; or --list.")


def _number(word: str) -> int:
    if not re.fullmatch(r"0*[1-9][0-9]{0,17}", word):
        raise UserError("Give a record's number, as the report shows it.")
    return int(word)


async def _fulfil(context: CommandContext, order: Order) -> tuple[str, object]:
    """As text, and as data."""
    if order.listing:
        found = await _recent(context)
        lines = [f"{each.id}  {joined(_about(each), each.title)}" for each in found]
        return "\n".join(lines) or _NONE_RECENT, found
    trace = await _find(context, order.target)
    if order.record:
        shown = await asyncio.to_thread(record_of, trace, order.record)
        return f"{shown.title}\n\n{shown.text}", shown
    made = await asyncio.to_thread(report_on, trace)
    return as_text(made), made


async def _find(context: CommandContext, target: str) -> Trace:
    """This session, a transcript's file, one of our sessions or another agent's."""
    if not target:
        return _trace(context.state, context.session.items())
    if re.fullmatch(r"[\w-]{1,100}", target):
        if any(each.id.startswith(target.lower()) for each in context.sessions.all()):
            state = context.sessions.find(target)
            return _trace(state, context.sessions.items(state.id))
        paths = [each.path for each in await _recent(context) if each.id.startswith(target)]
        if len(paths) > 1:
            raise UserError(f"{len(paths)} sessions start with {target}. Give more of the id.")
        target = paths[0] if paths else target
    if target.startswith("~/"):
        target = context.project.environment.get("HOME", "~") + target[1:]
    return await asyncio.to_thread(read_transcript, Path(context.state.cwd, target))


def _trace(state: SessionState, items: Sequence[Item]) -> Trace:
    gaps = ["Files that the other agent's commands changed may be missing."] * bool(state.agent)
    plan = state.published.get("plan", ())
    return Trace(items, state.cwd, state.title, state.busy, plan, gaps, is_ours=True)


def _latest_here(context: CommandContext) -> SessionState:
    for each in context.sessions.all():
        if each.cwd == context.state.cwd and each.status != "new":
            return each
    raise UserError("This folder has no session yet. Give an ID or a FILE, or try --list.")


async def _recent(context: CommandContext) -> list[Recent]:
    return await asyncio.to_thread(recent_sessions, context.project.environment)


async def _pick_recent(context: CommandContext) -> str:
    if not (found := await _recent(context)):
        raise UserError(_NONE_RECENT)
    choices = [Choice(each.path, each.title or each.id, _about(each)) for each in found]
    return await context.user.pick("Report on another agent's session", choices)


def _about(session: Recent) -> str:
    return joined(session.agent, age(time.time() - session.updated), home_relative(session.cwd))
