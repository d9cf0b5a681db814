import os
import re
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from websockets.exceptions import InvalidStatus

from support.model import KEY, Gate, call
from support.waiting import until
from support.wire import ask, socket_to
from support.world import COMMAND


def test_terminals_that_race_share_one_worker(world):
    with ThreadPoolExecutor() as pool:
        statuses = list(pool.map(lambda n: world.run("-p", f"hi {n}").returncode, range(4)))
    assert statuses == [0] * 4 and len(world.sessions()) == 4
    until(lambda: len(world.workers()) == 1)


def test_start_status_restart_stop(world):
    assert world.run("worker", "status").returncode == 1
    assert "is running" in world.run("worker", "start").stdout
    first = world.worker_pid()
    assert "already running" in world.run("worker", "run").stderr
    world.run("worker", "restart")
    assert world.worker_pid() not in (None, first)
    world.run("worker", "stop")
    assert world.run("worker", "status").returncode == 1


def test_a_profile_has_its_own_worker_and_sees_the_default_commands(world, model):
    world.write("~/.openprogram/commands/hello.md", "Hello there")
    world.run("--profile", "work", "-p", "/hello")
    assert model.said("user") == ["Hello there"] and world.sessions() == []
    assert "/hello" in world.run("sessions", "list", "--profile", "work").stdout


def test_no_token_no_data(world):
    world.run("worker", "start")
    for options, status in (({"token": "guess"}, 401), ({"origin": "https://site.example"}, 403)):
        with pytest.raises(InvalidStatus) as refusal, socket_to(world, **options):
            pass
        assert refusal.value.response.status_code == status


def test_a_bad_request_is_refused_and_a_repeated_message_counts_once(world, model):
    world.run("worker", "start")
    with socket_to(world) as socket:
        assert ask(socket, type="submit", key="k", text=7)["type"] == "failed"
        ask(socket, type="open", cwd=str(world.project), environment=world.env)
        assert [ask(socket, type="submit", key="k", text="hi")["type"] for _ in range(2)] == [
            "done"
        ] * 2
    until(lambda: world.sessions()[0]["state"] == "completed")
    assert len(model.requests) == 1


def test_the_users_folder_is_not_on_the_workers_path(world):
    world.write("aiohttp.py", "raise SystemExit('the project ran')")
    assert world.run("-p", "hi").returncode == 0


def test_a_database_that_cannot_be_used_is_named_and_left_alone(world):
    world.state.mkdir()
    with sqlite3.connect(world.state / "sessions.db") as database:
        database.execute("PRAGMA user_version = 99")
    assert "newer openprogram" in world.run("-p", "hi").stderr


def test_closing_the_terminal_stops_nothing(world, model, screen):
    model.reply("Before", gate := Gate(), call("write", path="made", content="x"))
    model.reply("After")
    app = world.tui(*screen, "--mode", "accept-edits", "go")
    app.see("Before")
    app.close()
    gate.set()
    world.tui(*screen, "-c").see("Before", "After")
    assert world.read("made") == "x"


def test_a_turn_cut_by_the_workers_death_keeps_its_text_and_the_app_goes_on(world, model, screen):
    model.reply("Half a thought", Gate())
    model.reply("Back again")
    app = world.tui(*screen, "go")
    app.see("Half a thought")
    database = sqlite3.connect(world.state / "sessions.db")
    app.wait(lambda: database.execute("SELECT * FROM partial_text").fetchall())
    world.end_worker()
    app.see("The worker stopped during this turn")
    app.enter("more")
    app.see("Back again")
    assert app.history.count("Half a thought") == 1
    assert model.said("assistant") == ["Half a thought"]


def test_the_worker_holds_no_pipe_of_whoever_started_it(world):
    reader, writer = os.pipe()
    subprocess.run([COMMAND, "worker", "start"], env=world.env, pass_fds=[writer], check=True)
    os.close(writer)
    assert os.read(reader, 1) == b""


def test_a_plugin_that_exits_does_not_end_the_worker(world):
    world.write(
        "~/.openprogram/plugins/quit.py",
        "import sys\nfrom openprogram.api import Command, hookimpl\n"
        "async def run(context): sys.exit(2)\n"
        "@hookimpl\ndef openprogram_commands(): return [Command('bye', 'Bye', run=run)]\n",
    )
    world.run("-p", "hi")
    worker = world.worker_pid()
    assert "tried to exit" in world.run("-p", "/bye").stderr
    assert world.run("-p", "hi").returncode == 0 and world.worker_pid() == worker


def test_api_keys_reach_the_model_but_not_the_disk(world, model):
    typed = "sk-ant-api03-Zq8xW2mK9vLp4RtY7nB3cD6f"
    world.write("notes.txt", f"ours is {KEY}")
    model.reply(call("read", path="notes.txt"))
    model.reply(f"You gave me {typed}.")
    app = world.tui()
    app.enter(f"try {typed} now")
    app.see("You gave me")
    assert typed in model.said("user")[0] and KEY in model.said("tool")[0]
    app.wait(lambda: world.sessions()[0]["state"] == "completed")
    world.end_worker()
    stored = b"".join(file.read_bytes() for file in world.state.rglob("*") if file.is_file())
    assert b"You gave me" in stored and typed.encode() not in stored and KEY.encode() not in stored
    app.enter("again")
    app.see("Nothing is scripted")
    assert re.fullmatch(r"try \[hidden \w+\.*\] now", model.said("user")[0])
    assert KEY in model.said("tool")[0]


def test_a_providers_key_is_known_whatever_its_shape(world, model):
    key = world.env["MISTRAL_API_KEY"] = "zx81kq0plm29vb73nc45rt67yu10io32"
    app = world.tui()
    app.enter("!echo $MISTRAL_API_KEY")
    app.see(key, "? for keys")
    app.enter(f"it is {key}")
    app.see("Nothing is scripted")
    exported = world.run("sessions", "export", world.sessions()[0]["id"]).stdout
    assert "it is [redacted]" in exported and key not in exported
    assert model.said("user")[0].count(key) == 1
    assert key not in (world.state / "history.jsonl").read_text()


def test_a_key_given_as_an_answer_stays_off_the_disk(world, model):
    token = "ghp_" + "Zq8xW2mK9vLp4RtY7nB3cD6f"
    model.reply(call("question", question="Which token?"))
    app = world.tui("go")
    app.see("no\xa0answer")
    app.enter(token)
    app.see("Nothing is scripted")
    assert token in model.said("tool")[0]
    stored = b"".join(file.read_bytes() for file in world.state.glob("sessions.db*"))
    assert b"The user answered" in stored and token.encode() not in stored
