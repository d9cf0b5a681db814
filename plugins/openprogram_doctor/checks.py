"""The database, the model, then whatever other plugins check. Each has a time limit."""

import asyncio
import contextlib
import re
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from openprogram.api import Check, CommandContext, UserError, home_relative

CHECK_SECONDS = 8


async def run_all(context: CommandContext) -> list[Check]:
    database, model, of_plugins = await asyncio.gather(
        asyncio.to_thread(_database, context.project.workspace.state_folder / "sessions.db"),
        _model(context),
        _of_plugins(context),
    )
    return [database, model, *of_plugins, *_unread_settings(context.project.workspace.root)]


def _unread_settings(root: Path) -> Iterator[Check]:
    for path in (root / ".claude/settings.json", root / ".claude/settings.local.json"):
        with contextlib.suppress(OSError):
            if re.search(rb'"(deny|ask|hooks)"\s*:\s*[\[{]\s*"', path.read_bytes()):
                advice = "Copy its rules and hooks to .openprogram/config.toml."
                yield Check("Note", True, f"{path.relative_to(root)} is not read. {advice}")


def _database(path: Path) -> Check:
    deadline, name = time.monotonic() + CHECK_SECONDS, home_relative(str(path))
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
            (verdict,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.Error as error:
        if time.monotonic() > deadline:
            return Check("Database", True, f"{name} is too large to check in {CHECK_SECONDS} s.")
        verdict = str(error)
    if verdict == "ok":
        return Check("Database", True, f"{name} is sound.")
    remedy = "Export the sessions that you need, stop the worker, and move the file away."
    return Check("Database", False, f"{name} is damaged ({verdict}). {remedy}")


async def _model(context: CommandContext) -> Check:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return Check("Model", True, await _try_model(context))
    except UserError as error:
        return Check("Model", False, str(error))
    except TimeoutError:
        silence = f"The provider of {context.state.model} gave no answer in {CHECK_SECONDS} s."
        return Check("Model", False, f"{silence} Check the network and its address.")


async def _try_model(context: CommandContext) -> str:
    """It asks only for the list of models, which costs nothing."""
    model, models = context.state.model, context.models
    prefix, _, name = model.partition("/")
    if not name:
        problem = f"{model} is not PROVIDER/MODEL." if model else "None is set."
        raise UserError(f"{problem} Run `openprogram tui`, and choose one with /model.")
    provider = models.provider(prefix)
    if provider.kind in ("embedded", "scripted"):
        return f"{model} runs on this machine. It was not started."
    key = models.key_source(provider)
    if not key and not models.is_self_hosted(provider.name):
        raise UserError(f"{provider.title} needs a key. Run `openprogram login {provider.name}`.")
    if not any(offer.answers_to(name) for offer in await models.offered(provider)):
        raise UserError(f"{provider.title} answers, but doesn't list {name}. Pick one with /model.")
    source = {"environment": f"the key in {provider.key_variable}", "stored": "the stored key"}
    return f"{model} is offered; asked with {source.get(key, 'no key')}."


async def _of_plugins(context: CommandContext) -> list[Check]:
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            return await context.checks()
    except (UserError, TimeoutError) as error:
        problem = str(error) or f"A check took over {CHECK_SECONDS} s."
        return [Check("Plugins", False, f"{problem} `openprogram plugins` lists them.")]
