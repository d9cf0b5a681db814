import contextlib
import os
import random
import shutil
import sqlite3
import stat
import subprocess
from types import ModuleType

import pytest

from openprogram import api
from openprogram.api import UserError
from openprogram.api.testing import Harness
from openprogram_checkpoints import scanning, store
from support.model import call
from support.waiting import until

LINES = "".join(f"line {n}\n" for n in range(1, 31))


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def picture(folder):
    def content(path):
        return os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()

    return {path: (path.lstat().st_mode, content(path)) for path in folder.rglob("*")}


def test_what_is_left_out_is_stated_and_never_stored(world, model):
    world.project = world.home
    world.git("init", "-q")
    put(world.home, {".env": "KEY=1", **{f"many/{n}": str(n) for n in range(500)}})
    with open(world.home / "huge", "wb") as file:
        file.truncate(5 << 30)
    os.mkfifo(world.home / "pipe")
    model.reply(call("write", path="a.txt", content="new"))
    assert world.run("-p", "--mode", "yolo", "go").returncode == 0
    world.end_worker()
    done = world.run("-c", "-p", "/rewind 1 files --yes")
    for line in ("10 MB: huge", "file: pipe", "secret: .env", "own: .openprogram/"):
        assert line in done.stdout + done.stderr
    assert not (world.home / "a.txt").exists()
    (folder,) = (world.state / "checkpoints").iterdir()
    stored = world.git(f"--git-dir={folder}", "cat-file", "--batch-all-objects", "--batch")
    assert stored.count(" blob ") == 501


def test_shell_changes_and_nested_repositories_rewind(app):
    put(app.cwd, {"lib/a.txt": "a\n", "b.txt": "b\r\n", ".gitattributes": "* text eol=lf\n"})
    subprocess.run(["git", "init", "-q", app.cwd / "lib"], check=True)
    before = picture(app.cwd)
    app.call("edit", path="lib/a.txt", old_text="a", new_text="A")
    assert app.call("bash", command="rm b.txt; echo x > c.txt").changed == ["b.txt", "c.txt"]
    app.answers = ["1", "files", "yes"]
    assert "Changed back: b.txt, c.txt, lib/a.txt." in app.send("/rewind")
    assert picture(app.cwd) == before
    app.send("next")
    assert "b.txt, c.txt, lib/a.txt" in str(app.requests[-1].messages)


def test_other_work_is_kept_and_a_rewind_can_be_undone(app):
    put(app.cwd, {"a.txt": "a\n", "b.txt": "b\n", "long.txt": LINES})
    subprocess.run(["git", "init", "-q", app.cwd / "empty"], check=True)
    app.call("bash", command="echo A > a.txt; echo A > empty/n.txt; echo end >> long.txt")
    first = app.transcript.state.id
    app.send("/new")
    app.call("edit", path="b.txt", old_text="b", new_text="B")
    put(app.cwd, {"a.txt": "user\n", "u.txt": "u\n", "long.txt": f"top\n{LINES}end\n"})
    before = picture(app.cwd)
    app.send(f"/resume {first}")
    assert "conflict  a.txt" in app.send("/rewind 1 files --yes")
    expected = {path: each for path, each in before.items() if path.name != "n.txt"}
    long = app.cwd / "long.txt"
    assert picture(app.cwd) == expected | {long: (before[long][0], f"top\n{LINES}".encode())}
    app.send("/rewind undo --yes")
    assert picture(app.cwd) == before


def test_a_command_is_not_blamed_for_another_sessions_edit(world, model):
    wait = "touch began; until [ -e b.txt ]; do sleep 0.02; done"
    model.reply(call("bash", command=wait))
    model.reply(call("write", path="b.txt", content="B"))
    terminal = world.tui("--mode", "full-access")
    terminal.enter("wait")
    until((world.project / "began").exists)
    terminal.enter("/undo")
    terminal.see("A turn is running")
    world.run("-p", "--mode", "yolo", "write")
    terminal.wait(lambda: {each["state"] for each in world.sessions()} == {"completed"})
    terminal.press("enter")
    terminal.see("delete    began")
    world.write("began", "the user's")
    terminal.press("down", "enter")
    terminal.see("began has just changed")
    assert (world.read("b.txt"), world.read("began")) == ("B", "the user's")


def test_an_interrupted_call_rewinds_and_the_prompt_returns(world, model):
    model.reply(call("bash", command="echo x > a.txt; sleep 60"))
    terminal = world.tui("--mode", "full-access")
    terminal.enter("make a file")
    until((world.project / "a.txt").exists)
    terminal.press("escape")
    terminal.wait(lambda: world.sessions()[0]["state"] == "interrupted")
    terminal.enter("/rewind 1 both --yes")
    terminal.see_draft("make a file")
    assert not (world.project / "a.txt").exists()


def test_a_large_undo_is_counted_and_told_briefly(app):
    app.call("bash", command=f"touch f{{100..328}} # {'long ' * 20}")
    said = app.send("/undo --yes")
    assert said.startswith("229 files:\ndelete    f100\n")
    assert "Changed back: f100, f101, f102 and 226 others." in said
    assert "…. /rewind undo" in said


def test_a_call_that_was_cut_off_is_undone_as_far_as_it_was_seen(world, model):
    model.reply(call("bash", command="echo x > a.txt; sleep 60"))
    terminal = world.tui("--mode", "full-access", "go")
    until((world.project / "a.txt").exists)
    terminal.close()
    assert "a.txt" in world.run("-c", "-p", "/diff").stdout  # which takes a checkpoint
    world.end_worker()
    done = world.run("-c", "-p", "/undo --yes")
    assert "any other change by bash echo x" in done.stdout + done.stderr
    assert not (world.project / "a.txt").exists()


def test_undo_goes_back_call_by_call_across_a_fork(app):
    for number in "123":
        app.call("bash", command=f"echo {number} >> n.txt")
    original = app.transcript.state.id
    app.send("/rewind 3 both --yes")
    assert app.transcript.state.forked_from == original
    app.send("/rewind undo --yes")
    assert (app.transcript.state.id, (app.cwd / "n.txt").read_text()) == (original, "1\n2\n3\n")
    app.send("/rewind 3 both --yes")
    app.call("bash", command="echo 4 >> n.txt")
    for left in ("1\n2\n", "1\n"):
        app.send("/undo --yes")
        assert (app.cwd / "n.txt").read_text() == left
    app.send("/undo --yes")
    with pytest.raises(UserError, match="nothing to undo"):
        app.send("/undo")


def test_many_ignored_files_take_one_line(app):
    put(app.cwd, {".gitignore": "*.pyc"})
    app.call("bash", command="touch a.py a.pyc b.pyc c.pyc", access="full")
    said = app.send("/undo --yes")
    assert "no copy   a.pyc and 2 others: ignored" in said and "no copy   b" not in said


def test_ignored_files_are_covered_only_for_edit_tools(app):
    put(app.cwd, {".gitignore": "out/\n*.log\n", "out/a": "a", "out/b": "b", "x.log": "x"})
    app.call("edit", path="out/a", old_text="a", new_text="A")
    app.call("write", path=".env", content="KEY=1")
    app.call("bash", command="echo y > x.log; rm .gitignore")
    said = app.send("/rewind 1 files --yes")
    assert "no copy   .env: secret" in said and "no copy   x.log: ignored" in said
    assert [(app.cwd / name).read_text() for name in ("out/a", "out/b")] == ["a", "b"]


def test_nothing_is_written_through_a_link_that_replaced_a_folder(app, tmp_path):
    put(app.cwd, {"src/a": "a"})
    app.call("bash", command="rm src/a")
    (app.cwd / "src").rename(tmp_path / "moved")
    (app.cwd / "src").symlink_to(tmp_path / "moved")
    assert "its folder was replaced" in app.send("/rewind 1 files --yes")
    assert not list((tmp_path / "moved").iterdir())


def test_files_not_reached_in_time_are_listed_and_not_deleted(app, monkeypatch):
    put(app.cwd, {"deep/a": "a", "b": "b"})
    monkeypatch.setattr(scanning, "MAX_SECONDS", -1)
    app.call("write", path="c", content="c")
    assert "too big" in str(app.transcript.items)
    monkeypatch.undo()
    assert "not reached in time: b, deep/" in app.send("/rewind 1 files --yes")
    assert sorted(path.name for path in app.cwd.rglob("*")) == ["a", "b", "deep"]


def test_the_oldest_checkpoints_make_room(app, monkeypatch):
    monkeypatch.setattr(store, "MAX_STORE_BYTES", 450_000)
    for _ in range(8):
        previous = picture(app.cwd)
        app.call("bash", command="head -c 100000 /dev/urandom > noise")
    packed = (app.home / "checkpoints").glob("*/objects/*/*")
    assert sum(file.stat().st_size for file in packed) < 560_000
    app.send("/undo --yes")
    assert picture(app.cwd) == previous
    assert "dropped to make room" in app.send("/rewind 1 files --yes")


def test_without_git_it_says_so_once_and_the_conversation_rewinds(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with Harness(tmp_path) as app:
        for name in "ab":
            assert app.call("write", path=name, content="x").status == "completed"
        assert str(app.transcript.items).count("until git is installed") == 1
        app.send("/rewind 2 conversation --yes")
        assert app.transcript.state.forked_from


@pytest.mark.parametrize("line", ["/rewind 9 files", "/rewind 1 2", "/rewind all", "/undo 3"])
def test_bad_arguments_are_refused(app, line):
    app.send("hello")
    with pytest.raises(UserError, match=r"Use /|no turn 9"):
        app.send(line)


def disturb(folder, dice):
    names = ("a", "b c", "é\n", os.fsdecode(b"\xff"), "-d")
    path = folder.joinpath(*dice.choices(names, k=dice.randint(1, 3)))
    for parent in reversed(path.parents):
        if parent.is_relative_to(folder) and (parent.is_symlink() or not parent.is_dir()):
            parent.unlink(missing_ok=True)
            parent.mkdir()
    others = sorted(each for each in folder.rglob("*") if not each.is_symlink())
    action = dice.choice(("write", "write", "link", "delete", "rename", "mode"))
    if action == "mode" and others:
        other = dice.choice(others)
        other.chmod(dice.choice((0o700, 0o750) if other.is_dir() else (0o600, 0o750, 0o644)))
        return
    if os.path.lexists(path):
        (shutil.rmtree if stat.S_ISDIR(path.lstat().st_mode) else os.unlink)(path)
    movable = [each for each in others if each.exists() and not path.is_relative_to(each)]
    if action == "write":
        path.write_bytes(dice.choice((b"", b"one\r\ntwo", dice.randbytes(8))))
    elif action == "link":
        path.symlink_to(dice.choice(("../a", "nowhere")))
    elif action == "rename" and movable:
        dice.choice(movable).rename(path)


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_rewind_byte_for_byte(tmp_path, seed):
    dice, plugin = random.Random(seed), ModuleType("disturbing")

    async def run():
        for _ in range(15):
            disturb(app.cwd, dice)
        return api.Result("done")

    async def plan(arguments, context):
        return api.Action("", run)

    plugin.openprogram_tools = api.hookimpl(lambda: [api.Tool("disturb", "", {}, plan)])
    with Harness(tmp_path, plugin) as app:
        pictures = []
        for _ in range(5):
            pictures.append(picture(app.cwd))
            assert app.call("disturb").status == "completed"
        last = picture(app.cwd)
        app.send("/rewind 3 files --yes")
        assert picture(app.cwd) == pictures[2]
        app.send("/rewind undo --yes")
        assert picture(app.cwd) == last
        for turn in (5, 2, 1):
            app.send(f"/rewind {turn} files --yes")
            assert picture(app.cwd) == pictures[turn - 1]


def test_a_file_that_goes_during_a_checkpoint_is_absent_rather_than_left_out(tmp_path):
    put(tmp_path / "app", {"a": "1", "b": "2"})
    scan = scanning.Scan(api.Workspace(tmp_path / "app", tmp_path / "state"), {}, ())
    contents = scan.new_contents()
    read, unread = "ab" if next(contents) == b"1" else "ba"
    (tmp_path / "app" / unread).unlink()
    assert not list(contents) and list(scan.found) == [read]


def test_records_of_a_newer_version_are_left_alone(app):
    folder = store.folder_for(api.Workspace(app.cwd, app.home))
    folder.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(folder / "records.db")) as database:
        database.execute("PRAGMA user_version = 99")
        with pytest.raises(UserError, match="newer openprogram"):
            app.send("/undo")
        assert database.execute("PRAGMA user_version").fetchone() == (99,)


def test_saying_no_changes_nothing_and_leaves_it_to_undo(app):
    app.call("write", path="a", content="new")
    for command in ("/rewind 1 files", "/undo"):
        app.answers.append("no")
        assert app.send(command) == "Nothing was changed." and (app.cwd / "a").exists()
    app.send("/undo --yes")
    assert not (app.cwd / "a").exists()


def test_undoing_a_move_keeps_a_file_that_it_cannot_put_back(app):
    put(app.cwd, {".gitignore": "api/data/", "api/code": "code", "api/data/users": "the only copy"})
    os.utime(app.cwd / "api/data/users", (1, 1))
    app.call("bash", command="mv api server; echo made > new", access="full")
    assert "server/data/users: it was moved from" in app.send("/undo --yes")
    files = {str(each.relative_to(app.cwd)) for each in app.cwd.rglob("*") if each.is_file()}
    assert files == {".gitignore", "api/code", "server/data/users"}
