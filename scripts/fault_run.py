"""Kill the terminal or the worker, or cut their socket, at random points of scripted work.

It then checks that no message was lost or doubled, no tool ran twice, a strict provider took every
request, and no process was left behind. Linux only.

    scripts/fault_run.py [POINTS] [SEED]
"""

import collections
import contextlib
import ctypes
import itertools
import json
import os
import random
import socket
import sqlite3
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.model import Model, call
from support.waiting import until
from support.world import World

POINTS_A_SESSION = 20
LONGEST_DELAY = 0.25  # about as long as a scripted turn
_PIDFD_GETFD = 438
_run_numbers = itertools.count()


def scripted_work(body):
    """Two rounds of parallel calls, then an answer. Every command leaves a mark of its own."""
    since_the_prompt = itertools.takewhile(
        lambda m: "message-" not in str(m["content"]), body["messages"][::-1]
    )
    if sum("tool_calls" in message for message in since_the_prompt) >= 2:
        return ["All ", "done."]
    command = f"echo {next(_run_numbers)} >> ran; sleep 600 & sleep 0.03"
    return [
        "Working ",
        "on it.",
        call("glob", pattern="*"),
        call("bash", command=command),
        call("read", path="ran"),
    ]


def cut_socket(pid):
    """Shut down the process's own end of its connection."""
    for connection in psutil.Process(pid).net_connections("tcp"):
        with open(os.pidfd_open(pid), "rb") as process:
            copy = ctypes.CDLL(None).syscall(_PIDFD_GETFD, process.fileno(), connection.fd, 0)
        if copy >= 0:
            with socket.socket(fileno=copy) as borrowed, contextlib.suppress(OSError):
                borrowed.shutdown(socket.SHUT_RDWR)


def stored(world, query):
    with contextlib.closing(sqlite3.connect(world.state / "sessions.db")) as database:
        return [json.loads(body) for (body,) in database.execute(query)]


def messages(world):
    events = stored(world, "SELECT body FROM items JOIN events USING (session, seq)")
    return [event["item"]["text"] for event in events if event["item"]["type"] == "user"]


def one_session(world, chance, names, faults):
    world.run("-p", names[0], "--mode", "yolo")
    app = world.tui("-c")
    for name in names[1:]:
        app.wait(lambda: "openai/mock" in app.text and "reconnecting" not in app.text)
        app.send(name)
        app.see_draft(name)
        app.press(
            chance.choice(["enter", "enter", "enter", "tab"])
            if "esc to stop" in app.text
            else "enter"
        )
        time.sleep(chance.random() ** 2 * LONGEST_DELAY)  # the random point; early ones matter most
        faults[fault := chance.choice(["terminal", "worker", "socket"])] += 1
        if fault == "terminal":
            app.process.kill()
            app.close()
            app = world.tui("-c")
            app.see("openai/mock")
        elif fault == "worker":
            world.end_worker()
        else:
            cut_socket(app.process.pid)
        app.press("enter")  # sends a draft that had not left, or resumes a paused queue
        app.see_draft("")

    def is_drained():
        app.press("enter")
        states = stored(world, "SELECT state FROM sessions")
        return set(names) <= set(messages(world)) and all(
            s["status"] not in ("running", "waiting") for s in states
        )

    try:
        app.wait(is_drained)
    except AssertionError as error:
        error.add_note(f"These never came: {sorted(set(names) - set(messages(world)))}")
        raise
    app.close()


def run(folder, points, seed):
    """What went wrong, and how many faults there were of each kind."""
    chance, faults = random.Random(seed), collections.Counter()
    with Model() as model, World(folder, model) as world:
        model.improvise = scripted_work
        world.env["OPENPROGRAM_HISTORY"] = "off"
        names = []
        for start in range(0, points, POINTS_A_SESSION):
            batch = [
                f"message-{start}-{n}." for n in range(min(POINTS_A_SESSION, points - start) + 1)
            ]
            one_session(world, chance, batch, faults)
            names += batch
        world.run("worker", "stop")

        def strays():
            everyone = psutil.process_iter(["cwd", "cmdline"])
            return [
                each.info["cmdline"] for each in everyone if each.info["cwd"] == str(world.project)
            ]

        with contextlib.suppress(AssertionError):
            until(lambda: not strays())
        counts, runs = (
            collections.Counter(messages(world)),
            collections.Counter(world.read("ran").split()),
        )
        return [
            *(f"{name} arrived {counts[name]} times" for name in names if counts[name] != 1),
            *(f"command {mark} ran {times} times" for mark, times in runs.items() if times > 1),
            *(f"a request was invalid: {fault}" for fault in model.faults),
            *(f"left running: {stray}" for stray in strays()),
        ], faults


if __name__ == "__main__":
    points, seed = (int(word) for word in [*sys.argv[1:], *["500", "1"][len(sys.argv) - 1 :]])
    with tempfile.TemporaryDirectory() as scratch:
        problems, made = run(Path(scratch), points, seed)
    print(*problems, f"{points} points ({dict(made)}), {len(problems)} problems", sep="\n")
    sys.exit(bool(problems))
