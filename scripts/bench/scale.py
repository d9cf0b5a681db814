"""How cost grows with the job: long sessions, long replies, and many commands, files or sessions.

It drives the installed command on a pty, as the tests do. Name rows to run only those.
"""

import contextlib
import functools
import json
import random
import statistics
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))

from openprogram.api.testing import Harness
from openprogram.protocol.events import ItemChanged
from openprogram.protocol.items import Reply, ToolCall, TurnEnd, UserMessage
from openprogram.protocol.state import SessionState
from openprogram.settings import address
from openprogram.worker.log import EventLog
from support.model import Model, call
from support.wire import ask, socket_to
from support.world import COMMAND, World

chance = random.Random(1)
WORDS = ["".join(chance.choices("etaoinshrdlucm", k=chance.randint(2, 9))) for _ in range(5000)]
END = "\n\nΦ"


def words(count):
    return " ".join(chance.choices(WORDS, k=count))


def shape(name, size):
    lines = {
        "CJK": lambda: "".join(chr(chance.randint(0x4E00, 0x9FA5)) for _ in range(60)) + "。\n\n",
        "emoji": lambda: f"- 👩🏽‍🔧 {words(4)} 🇳🇴 {words(3)} ⚠️ **{words(1)}**\n",
        "one fence": lambda: (
            f"    total = {chance.choice(WORDS)}(total, {chance.randint(0, 999)})\n"
        ),
        "one paragraph": lambda: f"{words(12)} `{words(1)}`. ",
        "one table": lambda: f"| {words(10)} | {chance.randint(0, 999)} | {words(18)} |\n",
    }[name]
    text = {"one fence": "```python\n", "one table": "| a | b | c |\n|---|--:|---|\n"}.get(name, "")
    while len(text.encode()) < size:
        text += "".join(lines() for _ in range(5))
    return text + "```" * (name == "one fence") + END


@contextlib.contextmanager
def machine():
    with (
        tempfile.TemporaryDirectory() as folder,
        Model() as model,
        World(Path(folder), model) as world,
    ):
        yield world, model


def milliseconds(action):
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def until_written(app, act, mark):
    """From `act` until the app writes `mark`."""

    def wait():
        act()
        while mark.encode() not in app.output[start:]:
            app.pump(1)

    start = len(app.output)
    return milliseconds(wait)


def key_time(app, key, mark=None):
    rest(app, 0.03)
    return until_written(app, lambda: app._queue(key.encode()), mark or "\x1b[?2026l")


def rest(app, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        app.pump()


def cpu_of(*pids):
    return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)  # as clock_getcpuclockid(3) gives


def megabytes(pid):
    return psutil.Process(pid).memory_full_info().pss / 2**20


def seed(world, sessions, items_each):
    world.state.mkdir(exist_ok=True)
    with contextlib.closing(EventLog(world.state / "sessions.db")) as log:
        for number in range(sessions):
            state = SessionState(
                f"{number:012x}", str(world.project), model="openai/mock", status="completed"
            )
            makers = (
                lambda id: UserMessage(words(8), id=id),
                lambda id: ToolCall(f"c{id}", "read", status="completed", subject=words(1), id=id),
                lambda id: Reply(f"{words(40)} Ω", id=id),
                lambda id: TurnEnd("completed", id=id),
            )
            log.commit(
                state, [ItemChanged(makers[(n - 1) % 4](n), n) for n in range(1, items_each + 1)]
            )


def long_session():
    for items in (100, 100_000):
        with machine() as (world, _):
            seed(world, 1, items)
            world.run("worker", "start")
            resumes = []
            for _ in range(5):
                app = world.spawn(COMMAND, "tui", "-c", size=(120, 40))
                resumes.append(until_written(app, lambda: None, "Ω"))
                rest(app, 0.5)
                keys = [key_time(app, "k") for _ in range(20)]
                sizes = [(100 + n % 2 * 20, 40) for n in range(8)]
                resizes = [
                    rest(app, 0.05) or until_written(app, lambda: app.resize(*size), "Ω")
                    for size in sizes
                ]
                memory = megabytes(app.process.pid)
                app.press("ctrl+u", "ctrl+d")
                app.close()
            for label, samples in (("key", keys), ("resize", resizes), ("resume", resumes)):
                yield f"{items:,} items: {label}", statistics.median(samples), "ms"
            yield f"{items:,} items: client memory", memory, "MiB"


def long_replies():
    for flags in ((), ("--no-alt-screen",)):
        for name in ("CJK", "emoji", "one fence", "one paragraph", "one table"):
            with machine() as (world, model):
                app, costs = world.tui(*flags, size=(120, 40)), []
                for size in (2000, 20_000, 200_000):  # the first loads what that shape needs
                    text = shape(name, size)
                    model.reply(*(text[at : at + 12] for at in range(0, len(text), 12)))
                    app.send("go")
                    rest(app, 0.4)
                    before = cpu_of(app.process.pid, world.worker_pid())
                    until_written(app, lambda: app._queue(b"\r"), "Φ")
                    rest(app, 0.3)
                    costs.append((cpu_of(app.process.pid, world.worker_pid()) - before) * 1000)
                label = f"{name}, {'inline' if flags else 'full'}: CPU for 200 KB"
                yield label, costs[2], f"ms ({costs[2] / costs[1]:.1f}× that for 20 KB)"


def menus():
    with machine() as (world, _):
        for number in range(2000):
            world.write(
                f"~/.openprogram/commands/{words(1)}-{number}.md",
                f"---\ndescription: {words(6)}\n---\nGo",
            )
        paths = [f"src/{WORDS[n % 300]}/{WORDS[n % 7]}/{words(1)}_{n}.py" for n in range(100_000)]
        for path in paths:
            world.write(path)
        world.git("init", "-q")
        app = world.tui(size=(120, 40))
        for label, sigil, names in (
            ("/ with 2,000 commands", "/", WORDS[:12]),
            ("@ with 100,000 files", "@", WORDS[:12]),
        ):
            samples = []
            for name in names:
                app.press("ctrl+u", sigil)
                app.see("▸")
                rest(app, 1 if not samples else 0.1)
                for key in name[:4]:
                    # The menu is right once the app and the worker have gone quiet.
                    began, last, seen = time.perf_counter(), 0.0, len(app.output)
                    app._queue(key.encode())
                    while time.perf_counter() - began < 0.12:
                        app.pump(0.001)
                        if len(app.output) > seen:
                            last, seen = time.perf_counter() - began, len(app.output)
                    samples.append(last * 1000)
            yield f"A key in {label}", statistics.median(samples), f"ms (worst {max(samples):.0f})"


def many_sessions():
    with machine() as (world, _):
        seed(world, 1000, 40)
        world.run("worker", "start")
        with socket_to(world) as socket:
            ask(socket, type="open", cwd=str(world.project), environment=world.env, attended=False)
            times = [
                milliseconds(lambda: ask(socket, type="submit", key=w, text=f"/search {w}"))
                for w in WORDS[:15]
            ]
        yield "/search over 1,000 sessions", statistics.median(times), "ms"
        page = f"http://127.0.0.1:{address.read(str(world.state)).port}/"
        jobs = {
            "sessions list, 1,000": lambda: json.loads(
                world.run("sessions", "list", "--json").stdout
            ),
            "--help": lambda: world.run("--help"),
            "Line mode, one piped turn": lambda: world.run("tui", input="hi\n"),
            "The web page's HTML": lambda: urllib.request.urlopen(page).read(),
        }
        for label, job in jobs.items():
            yield label, statistics.median(milliseconds(job) for _ in range(7)), "ms"


def noisy_tool():
    with machine() as (world, model):
        model.reply(call("bash", command="yes a line of output | head -c 300M; echo Ψ; exec yes"))
        app = world.tui("--mode", "yolo", size=(120, 40))
        rest(app, 0.5)
        before = megabytes(world.worker_pid())
        app.enter("go")
        app.see("      y\n")
        yield "300 MB from a tool: the worker grows", megabytes(world.worker_pid()) - before, "MiB"
        yield "Esc, while it floods", key_time(app, "\x1b[27u", "Stopped"), "ms"


def sandbox():
    """A whole turn that runs `true`, with its checkpoint."""
    for files in (0, 100_000):
        with tempfile.TemporaryDirectory() as folder, Harness(Path(folder)) as app:
            for number in range(files):
                (place := app.cwd / str(number // 1000) / str(number // 10)).mkdir(
                    0o755, True, True
                )
                (place / str(number)).touch()
            for access in ("full", "read", "write"):
                run = functools.partial(app.call, "bash", command="true", access=access)
                times = [milliseconds(run) for _ in range(15)]
                yield f"`{access}`, with {files:,} files", statistics.median(times), "ms"


def soak():
    """One session, in which each turn changes a file in the sandbox, and compaction runs."""

    def improvise(body):
        is_new_turn = body.get("tools") and body["messages"][-1]["role"] == "user"
        return [call("bash", command="date +%N > now")] if is_new_turn else [words(30)]

    with machine() as (world, model):
        world.configure("[providers.openai]\ncontext_window = 30000")
        model.improvise = improvise
        app, times = world.tui("--mode", "auto", size=(120, 40)), []
        for turn in range(1, 2001):
            app.output = app.output[:0]
            model.requests.clear()
            app.send("go")
            times.append(until_written(app, lambda: app._queue(b"\r"), " · idle · "))
            if turn in (200, 1000, 2000):
                worker, label = psutil.Process(world.worker_pid()), f"After {turn:,} turns"
                yield f"{label}: a turn", statistics.median(times[-100:]), "ms"
                yield f"{label}: client", megabytes(app.process.pid), "MiB"
                held = f"MiB, {worker.num_fds()} files, {len(worker.children(True))} children"
                yield f"{label}: worker", megabytes(worker.pid), held


if __name__ == "__main__":
    for rows in (long_session, long_replies, menus, many_sessions, noisy_tool, sandbox, soak):
        if rows.__name__ in (sys.argv[1:] or [rows.__name__]):
            for label, figure, unit in rows():
                print(f"| {label} | {figure:.{0 if figure >= 10 else 1}f} {unit} |", flush=True)
