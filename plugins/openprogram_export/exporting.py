"""What is asked for, and where it goes. No file is ever overwritten."""

import asyncio
import itertools
import os
from pathlib import Path

import msgspec

from openprogram.api import CommandContext, UserError, home_relative, split_arguments
from openprogram_export.formats import FORMATS
from openprogram_export.record import make_record

MAX_PRINTED_BYTES = 8 << 20
_USAGE = "Use /export [--format md|txt|json] [PATH], with quotes around a path that has spaces."


class Order(msgspec.Struct, frozen=True):
    session: str
    format: str = ""
    path: str = ""


async def export_this(context: CommandContext) -> None:
    words = (each.value for each in split_arguments(context.arguments))
    format = path = ""
    for word in words:
        if word.partition("=")[0] == "--format":
            if not (format := word.partition("=")[2] or next(words, "")):
                raise UserError(_USAGE)
        elif path or word.startswith("-"):
            raise UserError(_USAGE)
        else:
            path = word
    await _save(context, Order(context.state.id, format, path))


async def export_stored(context: CommandContext) -> str | None:
    """Its argument is an `Order`, as JSON. With no path, the text is returned."""
    try:
        order = msgspec.json.decode(context.arguments, type=Order)
    except msgspec.DecodeError:
        raise UserError(_USAGE) from None
    if order.path:
        await _save(context, order)
        return None
    text = await _text(context, order)
    if len(text.encode()) > MAX_PRINTED_BYTES:
        raise UserError(f"That is over {MAX_PRINTED_BYTES >> 20} MiB. Give a PATH to save it to.")
    return text


def _format(order: Order) -> str:
    extension = Path(order.path).suffix.lower().removeprefix(".")
    format = order.format.lower() or (extension if extension in FORMATS else "md")
    if format not in FORMATS:
        raise UserError(f"There is no format called {format}. There are: {', '.join(FORMATS)}.")
    return format


async def _text(context: CommandContext, order: Order) -> str:
    write, state = FORMATS[_format(order)], context.sessions.find(order.session)
    if not (items := context.sessions.items(state.id)):
        raise UserError("There is nothing to export yet.")
    return await asyncio.to_thread(lambda: write(make_record(state, items)))


async def _save(context: CommandContext, order: Order) -> None:
    text, workspace = await _text(context, order), context.project.workspace
    exports = workspace.state_folder / "exports"
    path = workspace.cwd / os.path.expanduser(order.path) if order.path else exports
    try:
        if not order.path or order.path.endswith("/"):
            path.mkdir(0o700, exist_ok=True)
        if path.is_dir():
            path = _unused_name(path, context.sessions.find(order.session).id, _format(order))
        await asyncio.to_thread(_create, path, text)
    except FileExistsError:
        raise UserError(f"{path} exists, and is left as it is. Give another name.") from None
    except OSError as error:
        raise UserError(f"{path} is not written: {error.strerror}. Give another path.") from error
    context.user.tell(f"Saved to {home_relative(str(path))}")


def _unused_name(folder: Path, id: str, format: str) -> Path:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    paths = (folder / f"session-{id}{ending}.{format}" for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))


def _create(path: Path, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(text.encode())
    except OSError:
        path.unlink()  # half an export would pass for a whole one
        raise
