"""Each real shell, on a terminal, is sent Tab and then runs the line that it completed."""

from typing import get_args

import pytest

from openprogram.cli import completion, parser
from openprogram.protocol.state import Mode
from support import needs

# Each is started bare, and given an `openprogram` that only prints its arguments.
SHELLS = {
    "bash": (["--norc"], 'source ../script; openprogram() { echo "[$*]"; }'),
    "zsh": (
        ["-f"],
        'autoload compinit; compinit -uD; source ../script; openprogram() { echo "[$*]"; }',
    ),
    "fish": (["--no-config"], 'source ../script; function openprogram; echo "[$argv]"; end'),
}
COMPLETED = {
    "wor": "worker",
    "worker stat": "worker status",
    "sessions list --j": "sessions list --json",
    "--no-a": "--no-alt-screen",
    "--mode y": "--mode yolo",
    "chat --mode=acc": "chat --mode=accept-edits",
    "--profile worker sess": "--profile worker sessions",
    "--profile=x commands ch": "--profile=x commands check",
    "completion z": "completion zsh",
    "completion zsh b": "completion zsh b",
    "worker sess": "worker sess",
    "--model wor": "--model wor",
    "--add-dir su": "--add-dir sub folder",
    "--novel o": "--novel one",
}


@pytest.fixture
def grown_parser(monkeypatch):
    grown = parser.build()
    grown.add_argument("--novel", choices=("one", "two"), help="it's [new]: `$(odd)` \\")
    monkeypatch.setattr(parser, "build", lambda: grown)


@pytest.mark.parametrize("shell", SHELLS)
def test_the_shell_completes(world, grown_parser, capsys, shell):
    needs.program(shell)
    assert completion.run(parser.parse(["completion", shell])) == 0
    world.write("~/script", capsys.readouterr().out)
    world.write("sub folder/file")
    world.write("summary.txt")
    # Without this folder, fish sets off to read every manual page.
    world.write("~/.local/share/fish/generated_completions/none")
    flags, setup = SHELLS[shell]
    terminal = world.spawn(shell, *flags, "-i", size=(200, 100))
    terminal.enter(f"{setup}; openprogram ready")
    terminal.see("[ready]")
    for typed, completed in COMPLETED.items():
        terminal.enter(f"openprogram {typed}\t")
        terminal.wait(lambda line=f"[{completed}]": line in terminal.text.replace("/]", "]"))


def test_the_command_prints_a_script(world):
    assert world.run("completion", "ZSH").stdout.startswith("#compdef openprogram\n")


def test_the_parser_knows_every_mode():
    assert get_args(Mode) == parser.MODES
