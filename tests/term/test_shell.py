import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

from openprogram.term.shell.tail import Ran, Tail
from support import needs
from support.terminal import Terminal
from support.waiting import until

DRIVER = Path(__file__).with_name("shell_driver.py")


class Driver(Terminal):
    def __init__(self, home, steps, variables):
        self.log, self.temporary = home / "log.json", home / "tmp"
        self.temporary.mkdir(exist_ok=True)
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(self.temporary)}
        env |= {"TERM": "xterm-256color", "LANG": "C.UTF-8", "SHELL": "/bin/sh", **variables}
        env["PYTHONPATH"] = str(DRIVER.parents[2])
        super().__init__([sys.executable, DRIVER, self.log, *steps], env, home)

    def results(self):
        """Also checks what must hold however a step ends."""
        assert self.exit_status() == 0, self.text
        assert self.modes() == self.modes_before
        assert "finished" in self.lines
        assert not [path for path in self.temporary.rglob("*") if path.is_file()]
        return json.loads(self.log.read_text())


@pytest.fixture
def drive(tmp_path):
    drivers = []

    def start(*steps, **variables):
        drivers.append(Driver(tmp_path, steps, variables))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.close()


@pytest.fixture(params=["sh", "bash", "zsh", "fish"])
def shell(request):
    return shutil.which(request.param) or pytest.skip(f"{request.param} is not installed")


def test_the_folder_and_exports_carry_over_whatever_happens(drive, shell, tmp_path):
    (tmp_path / "a b").mkdir()
    unset = "set -e GONE" if shell.endswith("fish") else "unset GONE"
    results = drive(
        "echo $SHLVL",
        "cd 'a b'; export ONE='x=\ny'; false # why",
        f"export TWO=é; {unset}; exit 3",
        "echo 'unclosed",
        'printf "%s|" "$PWD" "$ONE" "$TWO" "$GONE"',
        "echo $SHLVL",
        SHELL=shell,
        GONE="here",
    ).results()
    depth, failed, exited, broken, shown, last_depth = results
    assert (failed, exited) == ([1, ""], [3, ""])
    assert broken[0] != 0
    assert shown == [0, f"{tmp_path}/a b|x=\ny|é||"]
    assert last_depth == depth


def test_ctrl_z_is_shrugged_off_and_ctrl_c_ends_only_the_command(drive, shell):
    driver = drive("sh -c 'echo ready; exec sed s/in/out/'", "echo next", SHELL=shell)
    driver.see("ready")
    driver.press("ctrl+z")
    driver.enter("inside")
    driver.see("outside")
    driver.press("ctrl+c")
    interrupted, following = driver.results()
    assert (interrupted[0], following) == (130, [0, "next"])


def test_a_background_job_lives_on_and_is_not_waited_for(drive, tmp_path):
    os.mkfifo(tmp_path / "gate")
    gate = os.open(tmp_path / "gate", os.O_RDWR)
    try:
        assert drive("(read line <gate; touch alive) &").results() == [[0, ""]]
        os.write(gate, b"\n")
        until((tmp_path / "alive").exists)
    finally:
        os.close(gate)


def test_a_deleted_folder_refuses_once_and_a_missing_shell_gives_way(drive, tmp_path):
    steps = "mkdir a; cd a; rmdir ../a", "touch wrong", "pwd"
    _, refused, moved = drive(*steps, SHELL="/missing/zsh").results()
    assert "is gone, so nothing ran" in refused
    assert not (tmp_path / "wrong").exists()
    assert moved == [0, str(tmp_path)]


def test_the_command_follows_the_size_of_the_window(drive):
    driver = drive("stty size </dev/tty; until [ \"$(stty size)\" = '30 100' ]; do :; done")
    driver.see("24 80")
    driver.resize(100, 30)
    assert driver.results() == [[0, "24 80"]]


def test_a_large_paste_and_a_large_output_arrive_whole(drive):
    driver = drive("stty raw -echo; echo ready; head -c 200000 | wc -c", "seq 20000")
    driver.see("ready")
    driver.send("x" * 200_000)
    pasted, printed = driver.results()
    assert pasted[1].split() == ["ready", "200000"]
    assert printed[1].split() == [str(number) for number in range(19971, 20001)]


def test_cancelling_hangs_up_and_tidies_the_screen(drive, tmp_path):
    driver = drive(r"trap 'touch hung; exit' HUP; printf 'half\033[?1049hready'; read line")
    driver.see("ready")
    driver.process.send_signal(signal.SIGUSR1)
    assert driver.results() == ["CancelledError: "]
    assert driver.lines[:2] == ["half", "finished"]
    until((tmp_path / "hung").exists)


def test_vim_runs_as_a_command_and_as_the_editor(drive):
    needs.program("vim")
    vim = "vim -u NONE -i NONE -N"
    driver = drive(f"echo before; {vim}; echo after", "edit:draft é", EDITOR=vim)
    driver.see("~")
    driver.enter(":q")
    driver.see("draft é")
    driver.send("A, edited\x1b:wq\r")
    assert driver.results() == [[0, "before\nafter"], "draft é, edited"]


def test_the_editor_gets_its_arguments_unexpanded_and_a_private_file(drive, tmp_path):
    editor = tmp_path / "my editor"
    editor.write_text(
        '#!/bin/sh\nmode=$(ls -l "$2" | cut -c1-10)\n'
        'printf "\\357\\273\\277%s\\r\\n%s\\r\\n\\r\\n" "$1" "$mode ${2##*.}" >"$2"\n'
    )
    editor.chmod(0o755)
    driver = drive("edit:", VISUAL=f"'{editor}' $HOME", EDITOR="false")
    assert driver.results() == ["$HOME\n-rw------- md\n"]


@pytest.mark.parametrize(
    ("editor", "result"),
    [
        ("true", "kept\n"),
        ("false", "UserError: false ended with status 1"),
        ("rm", "UserError: rm left no file"),
        ("no-such-editor -w", "UserError: The editor no-such-editor was not found"),
        ("'vim", "UserError: EDITOR has a quote"),
    ],
)
def test_an_editor_that_saves_nothing(drive, editor, result):
    assert drive("edit:kept\n", EDITOR=editor).results()[0].startswith(result)


def test_the_tail_is_clean_however_the_output_is_cut():
    tail = Tail()
    output = "\x1b[31mé\r\n\x1b[?1049hdrawn\x1b[?1049l1%\r\x1b[1m50%\x1b[m\b\b\b99%\r\n"
    for byte in output.encode():
        tail.feed(bytes([byte]))
    assert tail.text() == "é\n99%"


def test_the_tail_of_one_long_line_is_bounded():
    tail = Tail()
    tail.feed("漢".encode() * 100_000 + b"!")
    assert Ran(0, tail.text()).tail == "漢" * 2666 + "!"
