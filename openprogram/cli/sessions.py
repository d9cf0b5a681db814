"""`openprogram sessions`. Apart from the list, the work is done by the plugins' commands."""

import json
import sys
import time
from collections.abc import Sequence

import msgspec

from openprogram.cli.options import Options
from openprogram.cli.relayed import query
from openprogram.client.connection import ask_once
from openprogram.errors import UserError
from openprogram.protocol.requests import ListSessions
from openprogram.protocol.state import SessionState
from openprogram.text.controls import one_line
from openprogram.text.phrases import age, home_relative


def list_all(options: Options) -> int:
    sessions = ask_once(options.home, ListSessions(), list[SessionState])
    if options.json:
        print(json.dumps(list(map(_as_row, sessions)), indent=2))
    else:
        print("\n".join(_as_lines(sessions)) or "No sessions yet.")
    return 0


def search(options: Options) -> int:
    found = query(options, "/search-hits", *options.words or ())
    hits = msgspec.convert(found, list[tuple[SessionState, int, str]])
    sessions, excerpts = [hit[0] for hit in hits], [hit[2] for hit in hits]
    if options.json:
        rows = zip(map(_as_row, sessions), excerpts, strict=True)
        print(json.dumps([row | {"excerpt": excerpt} for row, excerpt in rows], indent=2))
    else:
        lines = zip(_as_lines(sessions), excerpts, strict=True)
        shown = "\n".join(f"{line}\n    {one_line(excerpt)}" for line, excerpt in lines)
        print(shown or "No message has all of those words.")
    return 0


def export(options: Options) -> int:
    path, *more = options.words or [""]
    if more:
        raise UserError("Give one PATH, with quotes around it if it has spaces.")
    path = "" if path == "-" else path
    order = {"session": _id(options.name), "format": options.format, "path": path}
    if text := query(options, "/export-session", json.dumps(order, ensure_ascii=False)):
        sys.stdout.buffer.write(text.encode())
    return 0


def delete(options: Options) -> int:
    return _apply(options, "/delete --yes")


def pin(options: Options) -> int:
    return _apply(options, "/pin")


def unpin(options: Options) -> int:
    return _apply(options, "/unpin")


def prune(options: Options) -> int:
    query(options, "/prune-sessions", str(options.days), *["--dry-run"] * options.dry_run)
    return 0


def _apply(options: Options, command: str) -> int:
    query(options, command, *map(_id, options.words or ()))
    return 0


def _id(word: str) -> str:
    """An empty one, as from a variable that isn't set, would be the start of every id."""
    if word.split() != [word]:
        raise UserError(f"{word!r} is not an id. `openprogram sessions list` shows them.")
    return word


def _as_lines(sessions: Sequence[SessionState]) -> list[str]:
    folders = [one_line(home_relative(session.cwd)) for session in sessions]
    widest = max(map(len, folders), default=0)
    return [
        f"{session.id}  {age(time.time() - session.updated):>8}  {session.status:<11}  "
        f"{folder:<{widest}}  {one_line(session.title)}{' (pinned)' * session.pinned}"
        for session, folder in zip(sessions, folders, strict=True)
    ]


def _as_row(session: SessionState) -> dict[str, object]:
    return {
        "id": session.id,
        "title": session.title,
        "cwd": session.cwd,
        "state": session.status,
        "model": session.model,
        "updated": session.updated,
        "pinned": session.pinned,
    }
