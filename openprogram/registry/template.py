"""A command's body, and its expansion: one pass, in which what is put in is never read again."""

import re
import shlex
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from openprogram.protocol.items import Snippet
from openprogram.registry.arguments import Argument, split_arguments
from openprogram.text.fences import fences
from openprogram.text.mentions import find_mentions

_TOKEN = re.compile(
    r"(?P<escape>\\)?(?:"
    r"\$ARGUMENTS\[(?P<index>\d{1,4})\]"
    r"|(?P<all>\$ARGUMENTS\b|\{\{\s*args\s*\}\})"
    r"|\$(?P<digit>[0-9])(?![0-9A-Za-z]|[.,][0-9])"
    r"|\$\{(?P<variable>\w+)\}"
    r"|\$(?P<name>[A-Za-z_]\w*)"
    r"|\{\{\s*(?P<braced>[\w-]+)\s*\}\}"
    r")"
)
_SNIPPET = re.compile(r"(?<![^\s(:*])!`([^`\n]+)`")

_INLINE_CODE = re.compile(r"`[^`\n]+`")
_SINGLE_QUOTED = re.compile(r"(?<!\w)'[^']*'")
_SHELL_QUOTING = re.compile(r"""\\.|\$\(|["')]""")


class Expansion(NamedTuple):
    text: str
    snippets: list[Snippet]
    mentions: list[str]


class _Regions:
    """Stretches of the body, in order and apart."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self.spans = sorted(spans)
        self._edges = [edge for span in self.spans for edge in span]

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1


class _Filling:
    """The arguments of one call, and which of them have been used."""

    def __init__(self, typed: str, given: Sequence[str], variables: Mapping[str, str]) -> None:
        self.typed, self.variables = typed, variables
        self.arguments = split_arguments(typed)
        self.values = [*(argument.value for argument in self.arguments), *given]
        self.whole = " ".join([typed, *given]).strip()
        self.taken: set[int] = set()


class Template:
    def __init__(
        self,
        body: str,
        *,
        names: Sequence[str] = (),
        declares_arguments: bool = False,
        base: int | None = None,
        needs_declaration: bool = False,
    ) -> None:
        self._body, self._names = body, list(names)
        self._fences = _Regions([(fence.start, fence.end) for fence in fences(body)])
        digits = self._argument_digits(declares_arguments, base is not None)
        self._digits = {} if needs_declaration and not declares_arguments else digits
        self._base = base if base is not None else 0 if 0 in self._digits.values() else 1

    def expand(
        self, typed: str, variables: Mapping[str, str], given: Sequence[str] = ()
    ) -> Expansion:
        """`given` holds the values of further arguments, which were asked for one by one."""
        filling = _Filling(typed, given, variables)
        text, snippets, at = "", [], 0
        for found in _SNIPPET.finditer(self._body):
            if found.start() not in self._fences:
                text += "".join(self._fill(at, found.start(), filling))
                command = "".join(self._fill(*found.span(1), filling, in_shell=True))
                snippets.append(Snippet(len(text), len(text) + len(command) + 3, command))
                text, at = f"{text}!`{command}`", found.end()
        text += "".join(self._fill(at, len(self._body), filling))
        if left_over := _left_over(typed, filling.arguments, filling.taken):
            text += f"\n\n{left_over}" if text else left_over
        # The body's own @ may take its path from an argument, but an argument's @ is only text.
        pieces = self._fill(0, len(self._body), filling) if "@" in self._body else []
        for n in range(1, len(pieces), 2):
            value = pieces[n].replace("@", " ")
            pieces[n] = f'"{value}"' if pieces[n - 1].endswith("@") and " " in value else value
        own = "".join(pieces)
        return Expansion(text, snippets, find_mentions(own))

    def _fill(self, start: int, end: int, filling: _Filling, in_shell: bool = False) -> list[str]:
        """The body's text and the tokens' values, by turns."""
        pieces, at = [], start
        for token in _TOKEN.finditer(self._body, start, end):
            words = self._words(token, filling)
            if token["escape"]:
                value = token[0] if words is None and not token["digit"] else token[0][1:]
            elif words is None:
                value = token[0]
            elif in_shell:
                value = _quoted(words, self._body[start : token.start()])
            else:
                value = filling.whole if token["all"] else words[0]
            pieces += [self._body[at : token.start()], value]
            at = token.end()
        return [*pieces, self._body[at:end]]

    def _words(self, token: re.Match[str], filling: _Filling) -> list[str] | None:
        """None for what isn't recognised, or wasn't given."""
        position = self._position(token)
        if token["all"]:
            positions = range(len(filling.values))
        elif position is not None and 0 <= position < len(filling.values):
            positions = range(position, position + 1)
        else:
            value = filling.variables.get(token["variable"])
            return None if value is None else [value]
        filling.taken.update(() if token["escape"] else positions)
        return [filling.values[each] for each in positions]

    def _position(self, token: re.Match[str]) -> int | None:
        if token["index"]:
            return int(token["index"])
        if token.start() in self._digits:
            return self._digits[token.start()] - self._base
        name = token["name"] or token["braced"] or token["variable"]
        return self._names.index(name) if name in self._names else None

    def _argument_digits(self, declared: bool, has_base: bool) -> dict[int, int]:
        """Each `$N` that means an argument rather than a price or an awk field, by its offset."""
        tokens = [token for token in _TOKEN.finditer(self._body) if not token["escape"]]
        if not any(token["digit"] for token in tokens):
            return {}
        quoted = _single_quoted_code(self._body, self._fences)
        lone = {
            t.start(): int(t["digit"]) for t in tokens if t["digit"] and t.start() not in quoted
        }
        in_prose = {at: digit for at, digit in lone.items() if at not in self._fences}
        takes_all = any(token["all"] for token in tokens)
        deciding = lone if declared and not takes_all else in_prose
        if not has_base and {0, 1}.isdisjoint(deciding.values()):
            return {}
        return lone if declared else in_prose


def _quoted(words: list[str], before: str) -> str:
    """Shell words that stay text, whichever quotes the command has open at that point."""
    opened = [""]
    for mark in _SHELL_QUOTING.findall(before):
        if mark == (")" if opened[-1] == "$(" else opened[-1]) or (opened[-1], mark) == (
            "'",
            "\\'",
        ):
            opened.pop()
        elif opened[-1] != "'" and (mark == "$(" or (mark in "\"'" and opened[-1] != '"')):
            opened.append(mark)
    if (quote := opened[-1]) in ("'", '"'):
        return quote + shlex.quote(" ".join(words)) + quote
    return shlex.join(words)


def _single_quoted_code(body: str, fenced: _Regions) -> _Regions:
    inline = [found.span() for found in _INLINE_CODE.finditer(body) if found.start() not in fenced]
    code = [*fenced.spans, *inline]
    return _Regions(found.span() for span in code for found in _SINGLE_QUOTED.finditer(body, *span))


def _left_over(typed: str, arguments: list[Argument], taken: set[int]) -> str:
    runs = groupby(range(len(arguments)), key=taken.__contains__)
    spare = [list(numbers) for is_taken, numbers in runs if not is_taken]
    return " ".join(typed[arguments[run[0]].start : arguments[run[-1]].end] for run in spare)
