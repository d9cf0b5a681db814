"""Claude Code's and Codex's recent sessions."""

import contextlib
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct

from openprogram_report.reporting import safe_gist
from openprogram_report.transcripts import gather

DAYS = 7
MAX_SESSIONS = 50
_ID_CHARACTERS = 36  # both end a file's name with a UUID
_PLACES = (
    ("Claude Code", "CLAUDE_CONFIG_DIR", ".claude", "projects/*/*.jsonl"),
    ("Codex", "CODEX_HOME", ".codex", "sessions/*/*/*/*.jsonl"),
)


class Recent(Struct, frozen=True):
    id: str
    agent: str
    title: str
    cwd: str
    updated: float
    path: str


def recent_sessions(environment: Mapping[str, str]) -> list[Recent]:
    """Newest first."""
    sessions = []
    for updated, agent, path in sorted(_files(environment), reverse=True)[:MAX_SESSIONS]:
        with contextlib.suppress(OSError):
            if (start := gather(path, only_title=True)).items:
                id, title = path.stem[-_ID_CHARACTERS:], safe_gist(start.title)
                sessions.append(Recent(id, agent, title, safe_gist(start.cwd), updated, str(path)))
    return sessions


def _files(environment: Mapping[str, str]) -> Iterator[tuple[float, str, Path]]:
    home = environment.get("HOME") or environment.get("USERPROFILE")
    oldest = time.time() - DAYS * 86_400
    for agent, variable, usual, pattern in _PLACES:
        if not (folder := environment.get(variable) or (home and Path(home, usual))):
            continue
        for path in Path(folder).glob(pattern):
            with contextlib.suppress(OSError):
                if path.is_file() and (updated := path.stat().st_mtime) > oldest:
                    yield updated, agent, path
