"""Finds the commands that other commands run: behind `sudo`, inside `sh -c`, after `-exec`."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import dropwhile, pairwise, takewhile

from openprogram.permissions.programs import SHELLS, Words, names, plain_form, skip_options
from openprogram.permissions.shell import ShellLine, parse_line

MAX_LAYERS = 12
MAX_COMMANDS = 2000

# Each wrapper, with those of its options that take the next word as their value.
_WRAPPERS = {
    **dict.fromkeys(names("builtin busybox chronic command nohup setsid unbuffer"), ""),
    **dict.fromkeys(("poetry run", "pipenv run", "pdm run", "bundle exec", "pnpm exec"), ""),
    "chroot": "--userspec --groups",
    "doas": "-u -C",
    "env": "-u -C --unset --chdir",
    "exec": "-a",
    "flock": "-w -E --timeout",
    "ionice": "-c -n --class",
    "nice": "-n --adjustment",
    "npx": "-p --package",
    "stdbuf": "-i -o -e",
    "strace": "-e -o -s",
    "sudo": "-u -g -h -p -C -D -R -T -U --user --group --host --prompt --chdir",
    "time": "-f -o --format --output",
    "timeout": "-k -s --kill-after --signal",
    "uv run": "-p -w --python --with --extra --group --package --project --directory --env-file",
    "uvx": "-p -w --python --with --from",
    "watch": "-n --interval",
    "xargs": "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs",
}
_WITH_OWN_OPERAND = names("chroot flock timeout")
_FIND_ACTIONS = names("-exec -execdir -ok -okdir")
_SCRIPT_OPTION = re.compile(r"-[a-zA-Z]*c|--command")
_ASSIGNMENT = re.compile(r"\w+=")
_SEPARATORS = re.compile(r"[;&|()`{}\n]")


@dataclass
class Unwrapped:
    """Every layer is a command: `sudo rm x` gives both itself and `rm x`."""

    commands: list[Words] = field(default_factory=list)
    piped: list[Words] = field(default_factory=list)
    writing: list[Words] = field(default_factory=list)  # redirected into a file
    operands: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)
    # Words and inputs, each counted in the innermost layer that has it, less the files written.
    used: Counter[str] = field(default_factory=Counter)
    is_understood: bool = True

    def add_line(self, text: str, depth: int, is_piped: bool) -> None:
        line = parse_line(text)
        self.used.update((*line.inputs, *line.operands))
        self.used.subtract(line.written)
        self.operands += line.operands
        self.written += line.written
        self.writing += (part.spellings for part in line.parts if part.writes_file)
        for part in line.parts:
            self.add_command(part.spellings, line, depth, is_piped or part.is_piped)
        if not line.is_understood:
            self.is_understood = False
            for words in _rough_commands(text):
                self.add_command(words, line, depth, is_piped)

    def add_command(self, words: Words, line: ShellLine, depth: int, is_piped: bool) -> None:
        if depth > MAX_LAYERS or len(self.commands) >= MAX_COMMANDS:
            self.is_understood = False
            return
        if not words:
            return
        self.commands.append(words)
        if is_piped:
            self.piped.append(words)
        plain = plain_form(words)
        self.used.update(() if plain[0] == "tee" else words)
        for inner in _inner_commands(plain):
            self.used.subtract(inner)
            self.add_command(inner, line, depth + 1, is_piped)
        for script in _scripts(plain, line):
            self.used[script] -= 1
            self.add_line(script, depth + 1, is_piped)


@lru_cache(maxsize=64)
def unwrap(command: str) -> Unwrapped:
    found = Unwrapped()
    found.add_line(command, depth=0, is_piped=False)
    return found


def without_outputs(command: str) -> list[str]:
    """The line's words and inputs, less the files that it writes by a redirection or `tee`."""
    found = unwrap(command)
    return list(+found.used) if found.is_understood else [command]


def wrapper_of(command: Words) -> str:
    return next((name for name in (command[0], " ".join(command[:2])) if name in _WRAPPERS), "")


def _inner_commands(command: Words) -> Iterator[Words]:
    match command:
        case ("command", "-v" | "-V", *_):
            return
        case ("python", "-m", *_):
            yield command[2:]
        case ("find", *_):
            for index, word in enumerate(command):
                if word in _FIND_ACTIONS:
                    yield tuple(takewhile(lambda w: w not in (";", "+"), command[index + 1 :]))
        case _ if wrapper := wrapper_of(command):
            rest = skip_options(command[len(wrapper.split()) :], names(_WRAPPERS[wrapper]))
            rest = rest[1:] if wrapper in _WITH_OWN_OPERAND else rest
            yield tuple(dropwhile(_ASSIGNMENT.match, rest))


def _scripts(command: Words, line: ShellLine) -> Words:
    """The texts that the command has a shell read."""
    name, arguments = command[0], command[1:]
    if name in ("eval", "watch"):
        return (" ".join(skip_options(arguments, names(_WRAPPERS["watch"]))),)
    if name == "trap":
        return skip_options(arguments, frozenset())[:1]
    if name == "env":
        return tuple(text for flag, text in pairwise(arguments) if flag in ("-S", "--split-string"))
    if name in SHELLS or name in ("su", "flock"):
        for index, word in enumerate(arguments):
            if _SCRIPT_OPTION.fullmatch(word):
                return skip_options(arguments[index + 1 :], names("-o -O"))[:1]
        return line.inputs
    return ()


def _rough_commands(text: str) -> Iterator[Words]:
    """A reading with no grammar, so that a syntax error hides nothing from a deny rule."""
    for piece in _SEPARATORS.split(re.sub(r"""\\\n|[\\'"]""", "", text)):
        yield tuple(dropwhile(_ASSIGNMENT.match, piece.split()))
