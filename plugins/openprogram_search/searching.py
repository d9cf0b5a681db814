"""One search: choose the files, have the scanner go through them, and word what it found."""

import asyncio
import marshal
import os
import signal
import sys
from asyncio.subprocess import PIPE
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from openprogram.api import (
    Action,
    Result,
    ToolContext,
    UserError,
    Workspace,
    count,
    list_files,
    looks_secret,
)
from openprogram_search.globs import glob_to_regex, split_base

TIME_LIMIT = 20.0
_SCANNER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("scanner.py")))


class Tally(msgspec.Struct):
    matches: int
    files: int
    shortened: bool
    skipped: dict[str, int]


async def plan_search(context: ToolContext, path: str, glob: str, regex: str | None) -> Action:
    """With no `regex`, the search is for the files themselves."""
    workspace, (base, glob_within) = context.workspace, split_base(glob)
    named = os.path.join(path, base) if base else path
    if "\0" in named:
        raise UserError("The path holds a NUL. Give the path of a folder or a file.")
    root = await asyncio.to_thread(workspace.resolve, named)

    def prepare() -> tuple[bytes, int]:
        if workspace.resolve(named) != root:
            raise UserError(f"{named} now leads somewhere else. Make the call again.")
        if not os.path.exists(root):
            raise UserError(f"{named} doesn't exist. Search a folder above it.")
        if not root.is_dir():  # the gate has judged this very file
            return _request(workspace, root.parent, [root.name], set(), glob_within, regex), 0
        ruled_out = context.ruled_out(action).unreadable.among(root, listed := list_files(root))
        names = [name for name in listed if name not in ruled_out]
        secrets = set() if regex is None else _secrets(workspace, root, names)
        within, repeated = glob_within, f"{os.path.normpath(named)}/"
        if within.startswith(repeated) and not (root / repeated).is_dir():  # it is from above
            within = f"./{within.removeprefix(repeated)}"
        return _request(workspace, root, names, secrets, within, regex), len(ruled_out)

    async def run() -> Result:
        request, left_out = await asyncio.to_thread(prepare)
        rows, tally = await _scan(request)
        if tally is None:
            return _timed_out(rows)
        result = _files_found(rows, tally) if regex is None else _lines_found(rows, tally)
        note = f"\n[The user's rules keep {count(left_out, 'file')} out of this search.]"
        return replace(result, output=result.output + note) if left_out else result

    action = Action(glob if regex is None else regex, run, (root,))
    return action


def _request(
    workspace: Workspace,
    folder: Path,
    names: list[str],
    secrets: set[str],
    glob: str,
    regex: str | None,
) -> bytes:
    shown_as = "" if folder == workspace.cwd else os.path.join(workspace.display(folder), "")
    return marshal.dumps(
        {
            "folder": str(folder),
            "shown_as": shown_as,
            "names": names,
            "secrets": secrets,
            "glob": glob_to_regex(glob),
            "regex": regex,
            "seconds": TIME_LIMIT,
        }
    )


def _secrets(workspace: Workspace, folder: Path, names: list[str]) -> set[str]:
    """Those that `workspace.is_secret` names, without the cost of a Path for each file."""
    prefix, state = os.path.join(folder, ""), os.path.join(workspace.state_folder, "")
    return {name for name in names if looks_secret(path := prefix + name) or path.startswith(state)}


async def _scan(request: bytes) -> tuple[list[str], Tally | None]:
    """The tally is missing when time ran out."""
    scanner = await asyncio.create_subprocess_exec(*_SCANNER, stdin=PIPE, stdout=PIPE, stderr=PIPE)
    try:
        output, complaint = await scanner.communicate(request)
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            scanner.kill()
        await scanner.wait()
        raise
    if scanner.returncode not in (0, -signal.SIGALRM):
        reason = complaint.decode("utf-8", "replace").strip()[-500:]
        raise UserError(reason or "The search was killed. Try a narrower one.")
    records = msgspec.json.Decoder(str | Tally).decode_lines(output)
    rows = [record for record in records if isinstance(record, str)]
    return rows, next((record for record in records if isinstance(record, Tally)), None)


def _timed_out(rows: list[str]) -> Result:
    note = f"[Stopped unfinished after {TIME_LIMIT:g}s. Simplify the pattern or narrow the path.]"
    return Result("\n".join([*rows, note]), "timed out", failed=True)


def _files_found(rows: list[str], tally: Tally) -> Result:
    summary = count(tally.files, "file")
    if len(rows) < tally.files:
        rows.append(f"[The first {len(rows):,} of {summary}. Narrow the pattern or the path.]")
    return Result("\n".join(rows) or "No files match.", summary)


def _lines_found(rows: list[str], tally: Tally) -> Result:
    summary = f"{count(tally.matches, 'match', 'matches')} in {count(tally.files, 'file')}"
    if not tally.matches:
        rows, summary = ["No matches."], "no matches"
    elif len(rows) < tally.matches:
        rows.append(f"[The first {len(rows):,} of {summary}. Narrow the pattern, path or glob.]")
    if tally.shortened:
        rows.append("[Long lines are cut at …. Use read to see more of them.]")
    if tally.skipped:
        kinds = (count(number, f"{kind} file") for kind, number in sorted(tally.skipped.items()))
        advice = " To search a secret file, name it as path." * ("secret" in tally.skipped)
        rows.append(f"[Skipped {', '.join(kinds)}.{advice}]")
    return Result("\n".join(rows), summary)
