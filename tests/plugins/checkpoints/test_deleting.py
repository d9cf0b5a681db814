import shutil
import subprocess

from support.model import call
from support.waiting import until


def stored(app):
    """Every byte of the stores, with the contents unpacked."""
    app.send("/status")  # lets the worker run
    found = b""
    for store in app.home.glob("checkpoints/*"):
        command = ["git", f"--git-dir={store}", "cat-file", "--batch-all-objects", "--batch"]
        found += subprocess.run(
            ["sh", "-c", '"$@"; cat "$0"/records*', store, *command], capture_output=True
        ).stdout
    return found


def write(app, text):
    app.call("bash", command=f"echo {text} > a.txt")
    return app.transcript.state.id


def test_a_deleted_sessions_copies_go_and_anothers_stay(app):
    (app.cwd / "a.txt").write_text("original\n")
    kept = write(app, "first")
    app.send("/new")
    doomed = write(app, "private")
    (app.cwd / "a.txt").write_text("first\n")
    app.send(f"/resume {kept}")
    assert b"private" in stored(app)
    app.send(f"/delete {doomed} --yes")
    until(lambda: b"private" not in stored(app))
    assert "-original\n+first" in app.send("/diff")
    app.send("/undo --yes")
    assert (app.cwd / "a.txt").read_text() == "original\n"


def test_a_deleted_sessions_words_leave_the_database(app):
    def on_disk():
        return b"".join(file.read_bytes() for file in app.home.glob("sessions.db*"))

    app.send("keep this")
    app.send("/new")
    app.send("my passphrase is quokkamarmalade")
    assert b"okkamarmalade" in on_disk()
    app.send("/delete --yes")
    assert b"okkamarmalade" not in on_disk() and b"keep this" in on_disk()


def test_a_fork_outlives_its_origin_and_the_store_goes_with_the_last(app):
    origin = write(app, "first")
    app.send("/fork")
    app.send(f"/delete {origin} --yes")
    app.send("/diff")
    app.send("/undo --yes")
    assert not (app.cwd / "a.txt").exists()
    app.send("/delete --yes")
    until(lambda: app.send("/status") and not any(app.home.glob("checkpoints/*")))
    write(app, "again")
    assert "Changed back: a.txt" in app.send("/undo --yes")


def test_the_store_of_a_folder_that_is_gone_is_removed(world):
    world.project = world.write("~/other/a.txt", "private").parent
    world.run("-p", "hello")
    until(lambda: any(world.state.glob("checkpoints/*/objects/??")))
    shutil.rmtree(world.project)
    world.project = world.home
    assert "Deleted" in world.run("sessions", "delete", world.sessions()[0]["id"]).stdout
    until(lambda: not any(world.state.glob("checkpoints/*")))


def test_a_fork_that_a_script_made_outlives_its_origin_too(world, model):
    world.write("a.txt", "precious")
    model.reply(call("bash", command="echo gone > a.txt"))
    world.run("-p", "go", "--mode", "yolo")
    (origin,) = world.sessions()
    world.run("-p", "-c", "/fork")
    assert world.run("sessions", "delete", origin["id"]).returncode == 0
    world.run("-p", "-c", "/rewind 1 files --yes")
    assert world.read("a.txt") == "precious"
