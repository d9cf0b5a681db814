"""A server's settings, with their variables filled in."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

from openprogram.api import Http, McpServer, Project, UserError

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
_SECRET_OPTION = re.compile(r"(?i)--?(?:[\w-]*(?:key|token|secret|password)|pass|pwd)")
_NAMES_FOR_THE_ROOT = ("workspaceFolder", "CLAUDE_PROJECT_DIR")
_SHORTEST_SECRET = 8  # hiding the likes of `1` or `true` would only garble a message


@dataclass(frozen=True)
class Launch:
    command: list[str]
    environment: dict[str, str]
    folder: Path
    url: str
    headers: dict[str, str]
    state_folder: Path
    secrets: list[str]
    http: Http

    @classmethod
    def of(cls, settings: McpServer, project: Project) -> Self:
        if bool(settings.command) == bool(settings.url):
            raise UserError("It needs either a command or a url.")
        inherited, root = project.environment, project.workspace.root
        known = dict.fromkeys(_NAMES_FOR_THE_ROOT, str(root)) | {**inherited}
        # A provider's key goes only to a server whose settings ask for it by name.
        asked_for = (name for name, _ in _VARIABLE.findall(repr(settings)))
        keys = {name: key for name in asked_for if (key := project.withheld_key(name))}
        known |= keys
        own = {name: _expand(value, known) for name, value in settings.env.items()}
        headers = {name: _expand(value, known) for name, value in settings.headers.items()}
        url = _expand(settings.url, known)
        if settings.url and not is_url(url):
            raise UserError("Its url must start with http:// or https://.")
        command = [_from_home(_expand(word, known)) for word in settings.command]
        folder = root / os.path.expanduser(_expand(settings.cwd, known))
        if not folder.is_dir():
            raise UserError(f"Its cwd, `{folder}`, is not a folder.")
        words = (word for value in headers.values() for word in value.split())
        secrets = (*own.values(), *keys.values(), *words, *secret_arguments(command))
        return cls(
            command,
            {**inherited, **own},
            folder,
            url,
            headers,
            project.workspace.state_folder,
            [each for each in secrets if len(each) >= _SHORTEST_SECRET],
            project.http,
        )

    @property
    def takes_roots(self) -> bool:
        """File servers let roots replace the folders in their command, which the user chose."""
        paths = (self.folder / word for word in self.command[1:] if word)
        return not self.url and not any(map(os.path.isdir, paths))


def secret_arguments(command: Sequence[str]) -> list[str]:
    """The values of options such as `--api-key`."""
    pairs = (*pairwise(command), *(word.partition("=")[::2] for word in command))
    return [
        value
        for option, value in pairs
        if _SECRET_OPTION.fullmatch(option) and value and not value.startswith(("-", "${"))
    ]


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _from_home(word: str) -> str:
    """Only if there is such a path, as an argument may be meant for another machine."""
    return path if os.path.exists(path := os.path.expanduser(word)) else word


def _expand(text: str, environment: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None:
            return environment.get(name) or default
        if name not in environment:
            raise UserError(f"Its settings use the variable `{name}`, which is not set.")
        return environment[name]

    return _VARIABLE.sub(value, text)
