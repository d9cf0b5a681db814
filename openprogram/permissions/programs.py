"""What is known of particular programs, and a way to describe their command lines in tables."""

import re
from collections.abc import Iterable, Mapping

from msgspec import Struct

Words = tuple[str, ...]


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


SHELLS = names("sh bash zsh dash ksh ash fish csh tcsh")
INTERPRETERS = SHELLS | names("python pypy node nodejs deno bun ruby perl php lua pwsh osascript")
EVALUATORS = names("eval source .")
DOWNLOADERS = names("curl wget")
READERS = names(
    "cat tac head tail less more grep egrep rg ls tree wc sort uniq cut diff jq strings xxd base64"
)

# The options, ahead of a subcommand, that take the next word as their value.
_GLOBAL_OPTIONS = {
    "git": names("-C -c --git-dir --work-tree --namespace --config-env --attr-source"),
    "npm": names("--prefix -w --workspace --registry"),
    "pnpm": names("-C --dir -F --filter"),
    "yarn": names("--cwd"),
    "uv": names("--directory --project --cache-dir"),
    "pip": names("--python --cache-dir --proxy"),
    "cargo": names("-C -Z --config"),
    "docker": names("-H --host -c --context --config"),
    "kubectl": names("-n --namespace --context --kubeconfig"),
}
_VERSIONED = re.compile(r"(python|pypy|pip|ruby|perl|php|lua)[\d.]+|(mkfs)\..+")


def program(word: str) -> str:
    """`/usr/bin/python3.12` is `python`."""
    name = word.rpartition("/")[2]
    versioned = _VERSIONED.fullmatch(name)
    return (versioned[1] or versioned[2]) if versioned else name


def skip_options(words: Words, valued: frozenset[str]) -> Words:
    """The words from the first operand on."""
    index = 0
    while index < len(words) and words[index].startswith("-"):
        option = words[index]
        if option == "--":
            return words[index + 1 :]
        index += 2 if _takes_next_word(option, valued) else 1
    return words[index:]


def _takes_next_word(option: str, valued: frozenset[str]) -> bool:
    if option.startswith("--"):
        return option in valued
    # In a cluster, the first letter with a value takes the rest: `-Eu root`, but `-uroot`.
    letters = [f"-{letter}" in valued for letter in option[1:]]
    return bool(letters) and letters[-1] and not any(letters[:-1])


def plain_form(words: Words) -> Words:
    """`/usr/bin/git -C x push` is `git push`."""
    name = program(words[0])
    if name == "cargo" and "".join(words[1:2]).startswith("+"):  # a toolchain
        words = words[1:]
    if name in _GLOBAL_OPTIONS:
        return (name, *skip_options(words[1:], _GLOBAL_OPTIONS[name]))
    return (name, *words[1:])


class Shape(Struct, frozen=True):
    """A family of commands, such as `Shape("git branch", having="-D")`.

    `start` gives the leading words, with `|` between alternatives. The others are regular
    expressions for one later word: some word must match `having`, and none may match `unless`.
    """

    start: str
    having: str = ""
    unless: str = ""

    def fits(self, command: Words) -> bool:
        start = [choices.split("|") for choices in self.start.split()]
        if len(command) < len(start):
            return False
        if not all(word in choices for word, choices in zip(command, start, strict=False)):
            return False
        rest = command[len(start) :]
        if self.unless and _any_word(self.unless, rest):
            return False
        return not self.having or _any_word(self.having, rest)


def _any_word(pattern: str, words: Words) -> bool:
    return any(re.fullmatch(pattern, word, re.DOTALL) for word in words)


def first_reason(table: Mapping[str, Iterable[Shape]], commands: Iterable[Words]) -> str:
    plain = {plain_form(command) for command in commands}
    for reason, shapes in table.items():
        if any(shape.fits(command) for shape in shapes for command in plain):
            return reason
    return ""
