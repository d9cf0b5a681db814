"""Saying what is wrong in a settings file, and on which line. msgspec knows only the setting."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from openprogram.text.fuzzy import nearest

_TERMS = {
    "`array`": 'a list such as ["a", "b"]',
    "`str`": "text in quotes",
    "`bool`": "true or false",
    "`int`": "a whole number",
    "`float`": "a number",
    "`object`": "a table",
    "Object contains unknown field": "There is no setting",
    "Object missing required field": "It lacks",
    "enum value": "value",
}
_JSON_SLIP = re.compile(r"(,\s*[]}].?|/[/*])\Z", re.DOTALL)
_SLIPS = {
    "[“”‘’]": "Use straight quotes",
    r"=\s*(True|False|TRUE|FALSE)\b": "Write true or false in lower case",
    r'"[^"]*\\': "Put a path with backslashes in 'single quotes'",
    r"=\s*\[?[A-Za-z~/]": "Text needs quotes around it",
}
_SURELY_MEANT = 0.8
_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)


def normal(name: str) -> str:
    return name.lower().replace("-", "_")


def with_normal_names(table: Any, text: str) -> Any:
    """Letter case and hyphens are forgiven. Anything but a table is left for the type check."""
    if not isinstance(table, dict):
        return table
    names = list(map(normal, table))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"line {line_of([twice], text)}: `{twice}` is there again further down")
    return dict(zip(names, table.values(), strict=True))


def refuse_misspellings(names: Iterable[str], vital: Sequence[str], text: str) -> None:
    """An unknown name may be another tool's, unless it is nearly one that mustn't be missed."""
    for name in names:
        if name not in vital and (meant := nearest(name, vital, _SURELY_MEANT)):
            raise ValueError(f"line {line_of([name], text)}: `{name}` should be `{meant}`")


def check_each(entries: object, kind: type, section: str) -> None:
    """msgspec doesn't name the entry of a table that is at fault, so try each by itself."""
    for name, entry in entries.items() if isinstance(entries, Mapping) else ():
        try:
            msgspec.convert(entry, kind)
        except msgspec.ValidationError as error:
            cause, within = _cause_and_place(error)
            raise msgspec.ValidationError(f"{cause} - at `$.{section}.{name}{within}`") from error


def explain(error: Exception, text: str, choices: Mapping[str, Sequence[Any]]) -> str:
    """`text` is the file's. `choices` has the values that a setting can take, by its last name."""
    if isinstance(error, tomllib.TOMLDecodeError) and (at := re.search(r"line (\d+)", str(error))):
        line = text.split("\n")[int(at[1]) - 1]
        advice = (f". {words}" for slip, words in _SLIPS.items() if re.search(slip, line))
        return f"{error}{next(advice, '')}"
    if hasattr(error, "pos") and _JSON_SLIP.search(text[: error.pos + 2]):
        return f"{error}. JSON allows no comment, and no comma after the last entry"
    if not isinstance(error, msgspec.ValidationError):
        return str(error)
    cause, place = _cause_and_place(error)
    setting = place.removeprefix(".").removesuffix("[...]")
    unknown = re.findall(r"unknown field `(.*)`", cause)
    if "enum value" in cause and (values := choices.get(setting.rpartition(".")[2])):
        cause += f"; it can be {', '.join(values)}"
    for term, meaning in _TERMS.items():
        cause = cause.replace(term, meaning)
    if not setting:
        return cause
    return f"line {line_of([*setting.split('.'), *unknown], text)}, `{setting}`: {cause}"


def line_of(steps: Sequence[str], text: str) -> int:
    """Follows names such as `hooks[1]` and `event` through TOML or JSON, as far as it can."""
    text, at = _COMMENT.sub("", text), 0
    for step in steps:
        name, _, position = step.removesuffix("]").partition("[")
        spelled = "[-_]".join(map(re.escape, re.split("[-_]", name)))
        key = re.compile(rf"(?<![\w-]){spelled}[\"']?[ \t]*(\]\]|[].=:])", re.IGNORECASE)
        found = list(key.finditer(text, at))
        if position.isdecimal() and (tables := [each for each in found if each[1] == "]]"]):
            found = tables[int(position) :]
        at = found[0].start() if found else at
    return text.count("\n", 0, at) + 1


def _cause_and_place(error: msgspec.ValidationError) -> tuple[str, str]:
    cause, _, place = str(error).partition(" - at `$")
    return cause, place.removesuffix("`")
