"""The patterns that rules use for commands: strict when allowing, generous when denying."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from openprogram.permissions.programs import READERS, plain_form, program
from openprogram.permissions.shell import Part, parse_line
from openprogram.permissions.wrappers import unwrap

PREFIX_MARK = ":*"
_TAKE_TARGETS = ("make", "just", "gradle", "gradlew", "mvn", "mvnw", "rake")
_CLUSTER = re.compile(r"-\w{1,4}")  # a longer one is a name, such as -delete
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
    # An exact pattern says nothing of input, which may be any file, or the program to run.
    if line.reads_files or line.inputs:
        patterns = [
            each
            for each in patterns
            if each.endswith(PREFIX_MARK) or (each.split()[0] in READERS and not line.reads_files)
        ]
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
    return any(_starts_with(form, wanted) for form in forms) or any(
        _is_reordered(plain_form(words), wanted) for words in unwrap(command).commands
    )


def _starts_with(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """`npm run deploy` also starts `npm run deploy:prod`."""
    *first, last = wanted
    start, rest = list(words[: len(first)]), words[len(first) :]
    return start == first and bool(rest) and f"{rest[0]}:".startswith(f"{last}:")


def _is_reordered(words: Sequence[str], wanted: Sequence[str]) -> bool:
    """`git push origin --force` is `git push --force`, and `make all deploy` is `make deploy`."""
    if words[0] != wanted[0] or not all(_has_option(words, w) for w in wanted if w[:1] == "-"):
        return False
    operands = [word for word in wanted[1:] if not word.startswith("-")]
    if words[0] in _TAKE_TARGETS:
        return set(operands) <= set(words)
    for before, word in pairwise(words):
        if word in operands[:1]:
            del operands[0]
        elif operands and word[:1] != "-" and before[:1] != "-":  # else an option, or its value
            return False
    return not operands


def _has_option(words: Sequence[str], option: str) -> bool:
    """With any value; or, for a cluster, with its letters among any others."""
    if option in (word.partition("=")[0] for word in words) or option in words:
        return True
    letters = "".join(word for word in words if re.match("-[^-]", word))
    return bool(_CLUSTER.fullmatch(option)) and set(option) <= set(letters)


def _spaced(line: str) -> str:
    return f" {' '.join(_TOKEN.findall(line))} "
