"""A command file's header, read as its author meant it.

Strict YAML rejects a third of the files that people write. So a field that fits on one line is
text, and YAML sees only a quoted or indented field, by itself.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from openprogram.errors import UserError
from openprogram.text.fuzzy import nearest

# Each flag, with the value that it takes when it isn't understood.
_SAFE_FLAGS = {"hidden": "false", "user-invocable": "true", "disable-model-invocation": "true"}
_OURS = (
    *("description", "argument-hint", "arguments", "argument-base", "aliases"),
    *("model", "effort", "allowed-tools", *_SAFE_FLAGS),
)
_OTHER_TOOLS_FIELDS = ("name", "mode")
_MOST_CHARACTERS = 50_000
_MOST_PROBLEMS = 5
_YES, _NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")

_DASHES = r"(?:[-—–]{2,}|[—–])"  # editors turn hyphens into dashes
_OPENING = re.compile(rf"\s*^([ \t]*)({_DASHES})[ \t]*\n", re.MULTILINE)
_FIELD = re.compile(r"([ \t]*)([A-Za-z][\w.-]*(?: [\w-]+){0,2}?)[ \t]*[:=](.*)")
_SIMPLY_QUOTED = re.compile(r'"[^"\\\n]*"|\'[^\'\n]*\'|“[^”\n]*”|‘[^’\n]*’')
# An unclosed parenthesis stays in its entry: `Bash(git` must not become all of `Bash`.
_LIST_ENTRY = re.compile(r"(?:[^\s,\[\]\"'(]| ?\([^)]*\)?)+")


class Header:
    def __init__(self, fields: dict[str, Any], problems: Sequence[str] = ()) -> None:
        self._fields = fields
        self.problems = problems  # each starts with its line

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def text(self, name: str) -> str:
        value = self._fields.get(name, "")
        return " ".join((value if isinstance(value, str) else " ".join(map(str, value))).split())

    def word(self, name: str) -> str:
        """The first, as a comment may follow."""
        return self.text(name).lower().partition(" ")[0]

    def flag(self, name: str, default: bool = False) -> bool:
        return word in _YES if (word := self.word(name)) else default

    def entries(self, name: str) -> list[Any]:
        """A list, however it was written: `a, b`, `[a, b]`, `a b`, or one entry a line."""
        value = self._fields.get(name, [])
        if isinstance(value, str):
            return [entry.strip() for entry in _LIST_ENTRY.findall(value)]
        return list(value)


def split_header(text: str) -> tuple[Header, str]:
    """The header and the body. `text` has line feeds for line ends."""
    if not (opening := _OPENING.match(text)) or not _opens_a_header(opening):
        return Header({}), text.strip()
    line = opening[0].count("\n")
    fence = re.compile(rf"^(?:{opening[1]})?(?:{_DASHES}|\.\.\.)[ \t]*$\n?", re.MULTILINE)
    if not (closing := fence.search(text, opening.end())):
        raise UserError(f"line {line}: the header that starts here has no closing ---")
    if closing.start() - opening.end() > _MOST_CHARACTERS:
        raise UserError(f"line {line}: the header is over {_MOST_CHARACTERS:,} characters")
    return _read(text[opening.end() : closing.start()], line + 1), text[closing.end() :].strip()


def _opens_a_header(opening: re.Match[str]) -> bool:
    """Any fence but the usual one may be a rule above a prompt, so what follows it decides."""
    if opening.groups() == ("", "---"):
        return True
    field = _FIELD.match(opening.string, opening.end())
    return bool(field and ((name := _name(field[2])) == "name" or _meant(name)))


def _read(text: str, first_line: int) -> Header:
    fields: dict[str, Any] = {}
    problems = []
    for number, (line, *rest) in _stretches(text, first_line):
        if field := _FIELD.match(line):
            name = _name(field[2])
            fields[name] = _value("\n".join([field[3], *rest]))
            problem = _problem(name, Header(fields))
        else:
            name, problem = _name(line.split()[0]), "it is not NAME: VALUE, so it is passed over."
        if problem:
            if (meant := _meant(name)) in _SAFE_FLAGS:
                fields[meant] = _SAFE_FLAGS[meant]
                problem += f" For now, {meant} is {fields[meant]}."
            problems.append(f"line {number}: {problem}")
    return Header(fields, problems[:_MOST_PROBLEMS])


def _stretches(text: str, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Each line that starts a field, or should, with the lines that go on from it."""
    start, lines, margin = 0, list[str](), 0
    for number, line in enumerate(text.split("\n"), first_line):
        indent, content = len(line) - len(line.lstrip()), line.strip()
        if not content or (content[0] == "#" and (not lines or indent <= margin)):
            lines += [""] if lines else []
        elif lines and (indent > margin or content[0] in "-]}") and not _is_astray(line, lines[0]):
            lines.append(line[min(indent, margin) :])
        else:
            if lines:
                yield start, lines
            start, lines, margin = number, [line], indent
    if lines:
        yield start, lines


def _is_astray(line: str, above: str) -> bool:
    """Whether it is a field of ours, indented under one that already has its value."""
    field, parent = _FIELD.match(line), _FIELD.match(above)
    if not (field and parent and _name(field[2]) in _OURS):
        return False
    value = parent[3].strip()
    return bool(_SIMPLY_QUOTED.fullmatch(value)) or value[:1] not in "|>#\"'[{"


def _problem(name: str, header: Header) -> str:
    if name not in _OURS:
        return (meant := _meant(name)) and f"there is no field {name}. Did you mean {meant}?"
    if name in _SAFE_FLAGS and header.word(name) not in _YES + _NO:
        return f"{name} takes true or false."
    if name == "argument-base" and header.word(name) not in ("0", "1"):
        return f"{name} takes 0 or 1."
    if name == "allowed-tools" and header.text(name).count("(") > header.text(name).count(")"):
        return f"{name} has a parenthesis that isn't closed."
    return ""


@lru_cache(maxsize=256)
def _meant(name: str) -> str:
    """Our field that a name is, or nearly is. `disallowed-tools` and the like are others' own."""
    if name in _OURS:
        return name
    if name in _OTHER_TOOLS_FIELDS:
        return ""
    candidates = [ours for ours in _OURS if ours not in name or len(name) < len(ours) + 3]
    return nearest(name, candidates, 0.8)


def _name(written: str) -> str:
    return written.lower().replace("_", "-").replace(" ", "-")


def _value(raw: str) -> Any:
    text = raw.strip()
    if _SIMPLY_QUOTED.fullmatch(text):
        return text[1:-1]
    if "\n" not in raw.rstrip() and not text.startswith(("'", '"')):
        return text
    import yaml

    try:
        return yaml.load(f"field: {raw}", yaml.BaseLoader)["field"]  # every scalar stays text
    except (yaml.YAMLError, RecursionError):
        return text
