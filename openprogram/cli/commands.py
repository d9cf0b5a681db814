"""`openprogram commands`: for those who write them."""

import json
import re
from pathlib import Path

import msgspec

from openprogram.cli.options import Options
from openprogram.cli.relayed import ask
from openprogram.errors import UserError
from openprogram.protocol.events import Catalog
from openprogram.protocol.requests import Expand, ListCommands
from openprogram.text.controls import one_line, plain
from openprogram.text.phrases import count
from openprogram.workspace import repository_root

_STARTER = """\
---
description: Say what this command does
argument-hint: [what it takes]
---
Write the prompt here. This becomes whatever is typed after the command's name:

$ARGUMENTS
"""


def list_all(options: Options) -> int:
    commands = [each for each in _catalog(options).commands if not each.hidden]
    if options.json:
        fields = ("name", "description", "argument_hint", "source", "path", "aliases")
        print(
            json.dumps(
                [{name: getattr(each, name) for name in fields} for each in commands], indent=2
            )
        )
        return 0
    widest = max(len(each.name) for each in commands)
    for each in sorted(commands, key=lambda command: command.name):
        description = one_line(each.description)[:100]
        print(f"/{one_line(each.name):<{widest}}  {each.source:<7}  {description}")
    return 0


def expand(options: Options) -> int:
    words = map(_as_one_argument, options.words or ())
    line = " ".join([f"/{options.name.lstrip('/')}", *words])
    print(plain(ask(options, Expand(line))))
    return 0


def check(options: Options) -> int:
    catalog = _catalog(options)
    for problem in catalog.problems:
        print(plain(problem))
    files = sum(bool(each.path) and each.source != "builtin" for each in catalog.commands)
    print(f"{count(files, 'file')} loaded, {count(len(catalog.problems), 'problem')}.")
    return int(bool(catalog.problems))


def new(options: Options) -> int:
    name = options.name.lstrip("/").removesuffix(".md").lower()
    if not re.fullmatch(r"\w[\w-]*([:/]\w[\w-]*)*", name):
        raise UserError(
            f"A name is letters, digits, - and _, with : between folders; not {name!r}."
        )
    project = repository_root(Path.cwd()) or Path.cwd()
    folder = Path(options.home) if options.for_user else project / ".openprogram"
    path = folder / "commands" / f"{name.replace(':', '/')}.md"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(_STARTER)
    except OSError as error:
        raise UserError(f"{path} is not written: {error.strerror}.") from error
    called = next(
        (
            each.name
            for each in _catalog(options).commands
            if each.path and path.samefile(each.path)
        ),
        name,
    )
    print(f"Wrote {path}. Edit it, then run /{called}.")
    return 0


def _catalog(options: Options) -> Catalog:
    return msgspec.convert(ask(options, ListCommands(wait=True)), Catalog)


def _as_one_argument(word: str) -> str:
    """As it would be typed. A command's arguments have quotes, but no escapes."""
    quote = "'" if '"' in word else '"'
    return word if word.split() == [word] else f"{quote}{word}{quote}"
