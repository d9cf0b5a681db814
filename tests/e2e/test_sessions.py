"""Nothing is lost: across terminals, workers, versions and a full disk."""

import asyncio
import json
import os
import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from openprogram.settings import address
from openprogram.worker.lease import Lease
from support.model import Gate, call
from support.waiting import until
from support.wire import ask, socket_to

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it uses Linux's process calls")


def test_a_second_terminal_watches_may_approve_and_can_take_over(world, model):
    model.reply("Partial text", gate := Gate(), call("write", path="a", content="x"))
    first = world.tui("go")
    first.see("Partial text")
    second = world.tui("-c")
    second.see("Partial text", " watching ─")
    second.press("escape")
    second.see("/control takes over")
    gate.set()
    second.approve()
    first.see("✓ Write", "Nothing is scripted")
    second.enter("mine now")
    second.see("Fork it", "Take control")
    second.press("down", "enter")
    first.see("mine now", " watching ─")
    assert "Another window controls" in world.run("-c", "-p", "third").stderr
    second.close()
    first.see_no(" watching ─")


def test_an_observer_can_fork_instead(world, model):
    world.run("-p", "shared start")
    app = world.tui("--observe")
    app.see("shared start", " watching ─")
    app.enter("my own way")
    app.see("Fork it")
    app.press("enter")
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user") == ["shared start", "my own way"] and len(world.sessions()) == 2


class Member:
    client, heard_at = "", -1.0

    def __init__(self):
        self.events = []
        self.send = self.events.append


@pytest.mark.parametrize("answers", [True, False])
def test_a_silent_terminal_loses_control_within_fifteen_seconds(answers):
    async def watch():
        now = 0.0
        lease, holder = Lease(lambda: now), Member()
        lease.join(holder, wants_control=True)
        lease.join(Member(), wants_control=True)
        for now in (4.0, 8.0, 12.0):
            holder.heard_at = now - 3 if answers else -1
            lease.check()
        return lease.holder is holder

    assert asyncio.run(watch()) == answers


def test_the_queue_outlives_the_worker_and_can_be_edited(world, model):
    model.reply("Working", Gate())
    app = world.tui("go")
    app.see("Working")
    app.press("first", "tab", "secnd", "tab")
    app.see("queued    secnd")
    world.end_worker()
    app.see("The worker stopped", "The queue is paused")
    app.press("up")
    app.see_draft("secnd")
    app.press("ctrl+u", "enter")
    app.see("Nothing is scripted")
    assert model.said("user") == ["go\n\nfirst"]


def test_a_message_sent_while_the_worker_hangs_survives_the_terminals_death(world, model):
    app = world.tui("first")
    app.see("Nothing is scripted")
    os.kill(world.worker_pid(), signal.SIGSTOP)
    app.enter("second")
    app.see_draft("")
    app.process.kill()
    app.close()
    world.end_worker()
    world.tui("-c").wait(lambda: len(model.requests) == 2)
    assert model.said("user") == ["first", "second"]


@linux_only
def test_a_short_fault_run():
    subprocess.run([sys.executable, ROOT / "scripts/fault_run.py", "12", "7"], check=True)


@linux_only
def test_a_full_disk_is_a_clear_error_and_the_database_still_opens(world, model):
    world.run("-p", "before")
    worker = psutil.Process(world.worker_pid())
    room = (world.state / "sessions.db-wal").stat().st_size + 200_000
    worker.rlimit(psutil.RLIMIT_FSIZE, (room, psutil.RLIM_INFINITY))
    model.reply("word " * 100_000)
    for prompt, piped in (("in mid-turn", ""), ("at once", "x" * 500_000)):
        done = world.run("-c", "-p", prompt, input=piped)
        assert done.returncode == 1 and "sessions.db can't be written" in done.stderr
    world.end_worker()
    assert world.run("-c", "-p", "after").returncode == 0
    assert "before" in model.said("user")[0] and "in mid-turn" in model.said("user")[1]


def test_odd_bytes_and_a_damaged_record_spoil_nothing(world, model):
    open(os.fsencode(world.project) + b"/caf\xe9", "w").close()
    model.reply(
        call("bash", command=r"printf 'a\342\200\250b\000c'; ls"),
        call("glob", pattern="*"),
        call("read", path="x"),
    )
    assert world.run("-p", "go", "--mode", "yolo").returncode == 0
    world.run("worker", "stop")
    with sqlite3.connect(world.state / "sessions.db") as database:
        database.execute(
            'UPDATE events SET body = \'{"cut\' WHERE CAST(body AS TEXT) LIKE \'%"name":"read"%\''
        )
    assert world.run("-c", "-p", "again").returncode == 0
    json.dumps(model.requests, ensure_ascii=False).encode()
    assert len(model.said("tool")) == 2 and model.faults == []


def test_fifty_sessions_stream_at_once(world, model):
    everyone = threading.Barrier(50, timeout=30)
    model.improvise = lambda body: [str(everyone.wait() * 0), *body["messages"][-1]["content"]]
    world.run("worker", "start")

    def converse(number):
        with socket_to(world) as socket:
            ask(socket, type="open", cwd=str(world.project), environment=world.env)
            ask(socket, type="submit", key=str(number), text=f"session {number}")
            items = (event["item"] for event in map(json.loads, socket) if event["type"] == "item")
            return next(
                item["text"] for item in items if item["type"] == "reply" and "text" in item
            )

    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(converse, range(50))) == [f"0session {n}" for n in range(50)]


def pose_as(world, protocol, version):
    where = address.read(str(world.state))
    address.Address(where.pid, where.port, where.token, protocol, version).publish(str(world.state))
    return where.pid


def test_an_older_worker_is_replaced_only_when_it_is_idle(world, model):
    model.reply("Busy", gate := Gate())
    app = world.tui("go")
    app.see("Busy")
    app.close()
    old = pose_as(world, 0, "0.0.1")
    assert "can't work together" in world.run("-p", "hi").stderr
    pose_as(world, 1, "0.0.1")
    assert world.run("-p", "hi").returncode == 0 and world.worker_pid() == old
    gate.set()
    until(lambda: world.sessions() and world.worker_pid() != old)
    assert {session["state"] for session in world.sessions()} == {"completed"}


def test_each_request_starts_with_the_one_before_even_across_a_change_of_mode(world, model):
    for mode in ("ask", "plan", "plan", "auto", "ask"):
        model.reply(call("glob", pattern="*"))
        world.run("-c", "-p", f"in {mode}", "--mode", mode)
    for before, after in zip(model.requests, model.requests[1:], strict=False):
        assert after["messages"][: len(before["messages"])] == before["messages"]
        assert after["tools"] == before["tools"]


def test_a_server_that_cuts_the_prompt_is_noticed(world, model):
    model.reads_at_most = 4096
    done = world.run("-p", "read this", input="word " * 7000)
    assert "read 4,096" in done.stderr and "context_window = 4096" in done.stderr


def test_a_store_of_version_1_opens_whole(world, model):
    world.state.mkdir()
    with sqlite3.connect(world.state / "sessions.db") as database:
        script = (ROOT / "tests/fixtures/store-v1.sql").read_text("utf-8")
        database.executescript(script.replace("/home/user/app", str(world.project)))
    (session,) = world.sessions()
    assert (session["title"], session["state"]) == ("Fix 東京 dates", "interrupted")
    assert session["id"] in world.run("sessions", "search", "東京").stdout
    app = world.tui("-c", size=(100, 60))
    app.see(
        "✓ Edit  dates.py",
        "denied: not now",
        "Compacted the context",
        "Half a reply",
        "queued    then lint",
    )
    app.enter("go on")
    app.see("Nothing is scripted", "The queue is paused: enter")
    app.press("enter")
    app.wait(lambda: len(model.requests) == 2)
    assert "The parser dropped the zone." in model.said("user")[0] and model.faults == []


def test_the_bar_says_when_a_session_with_no_window_waits(world, model):
    model.reply(gate := Gate(), call("write", path="a", content="x"))
    app = world.tui("go")
    app.wait(lambda: model.requests)
    app.press("ctrl+n")
    app.see_no("› go")
    gate.set()
    app.see("1 other session waiting")
    other = world.tui("-c")
    app.see_no("other session")
    other.close()
    app.see("1 other session waiting")
