"""Which simple commands are checks, and how much of the project each covers."""

import posixpath
import re
from itertools import dropwhile
from typing import Literal, NamedTuple

from openprogram.api import plain_form

Kind = Literal["tests", "build", "types", "lint"]
Words = tuple[str, ...]


class Runner(NamedTuple):
    name: str
    kind: Kind
    language: str = ""  # empty for one that may run anything, as make does
    valued: str = ""  # options whose next word is not a target
    filters: str = ""  # options that narrow the run


class Check(NamedTuple):
    runner: Runner
    targets: Words  # each adds to what is run; none for everything
    filters: Words  # each takes away from it
    folder: str = ""  # that it runs in, or belongs to

    @property
    def scope(self) -> Words:
        """The words that narrow it; none for a full run."""
        return *self.targets, *self.filters


_PYTEST = (
    "-n -p -c -o -W -r --tb --maxfail --timeout --cov --cov-report --color --durations --rootdir "
    "--junitxml --basetemp --dist --log-level --log-cli-level --capture --import-mode",
    "-k -m --lf --last-failed --sw --deselect --ignore --ignore-glob",
)
_JEST = (
    "-c --config --reporter --reporters --maxWorkers --testTimeout --test-reporter --import --env",
    "-t -g -o --grep --testNamePattern --testPathPattern --testPathPatterns --onlyChanged "
    "--changed --project --shard --test-name-pattern --test-only --workspace --filter",
)
_CARGO = (
    "-j -F --jobs --features --target --profile --manifest-path --color --test-threads -D -W -A",
    "-p --package --lib --bin --test --doc --example --exclude --skip --ignored",
)
_DJANGO = (
    "-v -t --verbosity --parallel --settings --pythonpath --shuffle --testrunner --durations",
    "-k -p --pattern --tag --exclude-tag --start-at --start-after --bisect --pair",
)
_GO = ("-o -p -count -timeout -tags -ldflags -coverprofile -parallel", "-run -skip -short")
_MAVEN = ("-f -P -T -s", "-pl --projects -Dtest -Dit.test")
_GRADLE = ("-p -x --console", "--tests")

_RUNNERS = {
    runner.name: runner
    for runner in (
        Runner("pytest", "tests", "python", *_PYTEST),
        Runner("unittest", "tests", "python", "-t", "-k -p"),
        Runner("manage.py test", "tests", "python", *_DJANGO),
        Runner("django-admin test", "tests", "python", *_DJANGO),
        Runner("django test", "tests", "python", *_DJANGO),
        Runner("tox", "tests", "", "-c", "-e"),
        Runner("nox", "tests", "", "-f", "-s -k"),
        Runner("mypy", "types", "python", "--config-file --python-version --cache-dir"),
        Runner("pyright", "types", "python", "-p --project"),
        Runner("ruff check", "lint", "python", "--config --output-format", "--select"),
        Runner("ruff format", "lint", "python", "--config"),
        Runner("black", "lint", "python"),
        Runner("flake8", "lint", "python"),
        Runner("pylint", "lint", "python"),
        Runner("node", "tests", "javascript", *_JEST),
        Runner("jest", "tests", "javascript", *_JEST),
        Runner("vitest", "tests", "javascript", *_JEST),
        Runner("mocha", "tests", "javascript", *_JEST),
        Runner("playwright test", "tests", "javascript", *_JEST),
        Runner("deno test", "tests", "javascript", *_JEST),
        Runner("tsc", "types", "javascript", "-p --project --outDir --target --pretty"),
        Runner("eslint", "lint", "javascript", "-c --config -f --format --ext --max-warnings"),
        Runner("prettier", "lint", "javascript"),
        Runner("cargo test", "tests", "rust", *_CARGO),
        Runner("cargo nextest", "tests", "rust", *_CARGO),
        Runner("cargo build", "build", "rust", *_CARGO),
        Runner("cargo check", "types", "rust", *_CARGO),
        Runner("cargo clippy", "lint", "rust", *_CARGO),
        Runner("cargo fmt", "lint", "rust"),
        Runner("go test", "tests", "go", *_GO),
        Runner("go build", "build", "go", *_GO),
        Runner("go vet", "lint", "go", *_GO),
        Runner("golangci-lint run", "lint", "go"),
    )
}
# These run named tasks, and the name says what kind of check it is.
_TASK_RUNNERS = {
    "make": ("", "-j -f -C --directory", ""),
    "just": ("", "-f", ""),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("javascript", *_JEST)),
    **dict.fromkeys(("mvn", "mvnw"), ("java", *_MAVEN)),
    **dict.fromkeys(("gradle", "gradlew"), ("java", *_GRADLE)),
}
_TASKS: dict[str, Kind] = {
    **dict.fromkeys(("test", "tests", "check", "verify"), "tests"),
    **dict.fromkeys(("build", "all", "compile", "package", "assemble"), "build"),
    **dict.fromkeys(("typecheck", "type-check", "types"), "types"),
    "lint": "lint",
}
_NEEDS_FLAG = {
    "node": "--test",
    **dict.fromkeys(("ruff format", "black", "prettier", "cargo fmt"), "--check"),
}
_CHECKS_NOTHING = frozenset(
    {"--help", "-h", "--version", "--watch", "--watchAll", "--collect-only", "--co", "--fixtures"}
    | {"--listTests", "--list", "-list", "--no-run", "--dry-run", "--init", "--showConfig"}
)
_NOT_TARGETS = frozenset((".", "./", "./...", "run", "discover", "clean"))
_PICKS_A_PACKAGE = ("-w", "--workspace", "-F", "--filter", "--prefix", "-C", "--dir", "--cwd")
ALL_TESTS = re.compile(r"(\./)?(tests?|__tests__|spec)/?")
_SKIPS_TESTS = ("-DskipTests", "-Dmaven.test.skip")
_INTERPRETERS = ("python", "pypy", "sh", "bash", "zsh")
_MAKES_FOLDER = re.compile(r" (?:-C ?|--directory[ =])(\S+)")
_SCRIPT = r"run[_-]?tests?(?:\.py|\.sh)?|tests?\.sh|scripts?/tests?"
_SCRIPT_PATH = re.compile(rf"(.*?/)??(?:(?:scripts?|bin|tools|ci|tests?)/)?(?:{_SCRIPT})")

_PROGRAMS = frozenset(name.split()[0] for name in (*_RUNNERS, *_TASK_RUNNERS))
NAMES_A_CHECK = re.compile(rf"\b(?:{'|'.join(map(re.escape, _PROGRAMS))}|{_SCRIPT})\b")


def check_in(command: Words) -> Check | None:
    if not _CHECKS_NOTHING.isdisjoint(command):
        return None
    command = _without_interpreter(command)
    if script := _SCRIPT_PATH.fullmatch(command[0]):
        runner = Runner(posixpath.basename(command[0]), "tests", "", *_DJANGO)
        targets, filters = _sorted_out(command[1:], runner)
        return Check(runner, tuple(targets), tuple(filters), script[1] or "")
    words = plain_form(command)
    options = command[1 : len(command) - len(words) + 1]  # ahead of the subcommand
    check = _check_in(words)
    if check and any(option.partition("=")[0] in _PICKS_A_PACKAGE for option in options):
        return check._replace(filters=(*options, *check.filters))
    return check


def _without_interpreter(command: Words) -> Words:
    """`python -u manage.py test` is `manage.py test`."""
    if plain_form(command)[0] not in _INTERPRETERS:
        return command
    rest = tuple(dropwhile(re.compile(r"-(?:[BOeux]+|W.+)$").match, command[1:]))
    return rest if rest and re.search(r"/|\.(?:py|sh)$", rest[0]) else command


def _check_in(words: Words) -> Check | None:
    if words[0] in ("python", "pypy", "coverage"):
        words = tuple(dropwhile(lambda word: word != "-m", words))[1:]
    elif words[0] == "bunx" or (words[0] in _TASK_RUNNERS and words[1:2] == ("exec",)):
        words = tuple(dropwhile(lambda word: word in ("exec", "--"), words[1:]))
    if not words:
        return None
    if words[0] in ("pnpm", "yarn") and not _PROGRAMS.isdisjoint(words[1:2]):
        words = words[1:]
    if words[0] in _TASK_RUNNERS:
        return _task(words[0], words[1:])
    if not (runner := _RUNNERS.get(" ".join(words[:2])) or _RUNNERS.get(words[0])):
        return None
    if _NEEDS_FLAG.get(runner.name, words[0]) not in words or words[:2] == ("vitest", "watch"):
        return None
    targets, filters = _sorted_out(words[len(runner.name.split()) :], runner)
    takes_folders = runner.kind == "tests" and runner.language in ("python", "javascript")
    if takes_folders and any(map(ALL_TESTS.fullmatch, targets)):
        targets = []
    if runner.name.startswith("go ") and not targets and "./..." not in words:
        targets = ["."]  # the one package in this folder
    return Check(runner, tuple(targets), tuple(filters))


def _task(program: str, arguments: Words) -> Check | None:
    runner = Runner(program, "build", *_TASK_RUNNERS[program])
    targets, filters = _sorted_out(arguments, runner)
    if program == "make":
        if "-n" in arguments or (arguments[-1:] == ("clean",) and not targets):
            return None
        targets = [target for target in targets if "=" not in target] or ["all"]
    if not targets or "watch" in targets[0]:
        return None
    task = "verify" if (runner.language, targets[0]) == ("java", "install") else targets[0]
    if not (kind := _TASKS.get(task) or _TASKS.get(re.split("[:_-]", task)[0])):
        return None
    if any(word.startswith(_SKIPS_TESTS) for word in arguments):
        kind = "build"
    rest = [target for target in targets[1:] if target not in _TASKS]
    if kind == "build" and "test" in targets:
        kind = "tests"
    part = [] if task in _TASKS else [task]  # as `test:unit` is
    folders = _MAKES_FOLDER.findall(" ".join((program, *arguments))) if program == "make" else []
    folder = posixpath.join("", *folders)
    return Check(runner._replace(kind=kind), tuple(rest), (*part, *filters), folder)


def _sorted_out(arguments: Words, runner: Runner) -> tuple[list[str], list[str]]:
    """The targets, and the options that narrow."""
    targets, filters = [], []
    valued, narrowing = runner.valued.split(), runner.filters.split()
    for at, word in enumerate(arguments):
        before = arguments[at - 1] if at else ""
        option = word[:2] if word[:2] == "-k" else word.partition("=")[0]
        if option in narrowing or (before in narrowing and not word.startswith("-")):
            filters.append(word)
        elif word.startswith("-") or word in _NOT_TARGETS:
            continue
        elif before not in valued or (before == "-j" and not word.isdigit()):
            targets.append(word)
    return targets, filters
