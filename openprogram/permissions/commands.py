"""The patterns that rules use for commands: strict when allowing, generous when denying."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from openprogram.permissions.programs import plain_form, program
from openprogram.permissions.shell import Part, parse_line
from openprogram.permissions.wrappers import unwrap

PREFIX_MARK = ":*"
_BLANKS = " \t\n"
_TOKEN = re.compile(r"[|&;<>]+|[()`]|[^\s|&;<>()`]+")


def lone_part(text: str) -> Part | None:
    """The one simple command that is the whole text, if it is one."""
    line = parse_line(text)
    if line.is_understood and line.parts and line.parts[0].text == text:
        return line.parts[0]
    return None


def exact_pattern(command: str) -> str:
    line = command.strip(_BLANKS)
    # The semicolon keeps `rm *` from being read as every `rm`.
    return f"{line};" if line.endswith("*") else line


def first_uncovered(patterns: list[str], command: str) -> str | None:
    line = parse_line(command)
    if not line.is_understood:
        return command
    if line.side_effects:
        return line.side_effects[0]
    if not line.parts:
        return command
    is_named_whole = not {command.strip(_BLANKS), exact_pattern(command)}.isdisjoint(
        pattern for pattern in patterns if not pattern.endswith(PREFIX_MARK)
    )
    if line.inputs:  # what is fed to a program may be the program
        patterns = [pattern for pattern in patterns if pattern.endswith(PREFIX_MARK)]
    for part in line.parts:
        if part.words[0] is None:
            return part.text
        if not is_named_whole and not any(_covers(pattern, part) for pattern in patterns):
            return part.text
    return None


def _covers(pattern: str, part: Part) -> bool:
    named = lone_part(pattern.removesuffix(PREFIX_MARK))
    if named is None or parse_line(named.text).inputs:
        return False
    if pattern.endswith(PREFIX_MARK):
        return None not in named.words and part.words[: len(named.words)] == named.words
    return part.text == named.text if None in named.words else part.words == named.words


def touches(pattern: str, command: str) -> bool:
    """Any pattern is a prefix here: nobody denies only a bare `git push`."""
    if pattern in (command.strip(_BLANKS), exact_pattern(command)):
        return True
    stem = pattern.removesuffix(PREFIX_MARK)
    named = lone_part(stem)
    if named is None or parse_line(stem).side_effects:  # such as `curl * | sh`, or `CI=1 npm`
        return fnmatchcase(_spaced(command), f"*{_spaced(stem).replace('[', '[[]')}*")
    wanted = (program(named.spellings[0]), *named.spellings[1:])
    forms = (
        form
        for words in unwrap(command).commands
        for form in (plain_form(words), (program(words[0]), *words[1:]))
    )
    if None in named.words:
        return any(fnmatchcase(f"{' '.join(form)} ", f"{' '.join(wanted)} *") for form in forms)
    return any(_starts_with(form, wanted) for form in forms)


def _starts_with(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """`npm run deploy` also starts `npm run deploy:prod`."""
    *first, last = wanted
    start, rest = list(words[: len(first)]), words[len(first) :]
    return start == first and bool(rest) and f"{rest[0]}:".startswith(f"{last}:")


def _spaced(line: str) -> str:
    return f" {' '.join(_TOKEN.findall(line))} "
