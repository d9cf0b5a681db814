import json
import time

import pytest
from markdown_it import MarkdownIt

from openprogram.api import SessionState, UserError, UserMessage
from openprogram.api.testing import Harness
from openprogram.protocol.events import ItemChanged
from openprogram.worker.log import EventLog
from support.model import Gate, Refusal


def store(home, cwd, sessions):
    """Each is an id, a message and an age in days."""
    home.mkdir(parents=True, exist_ok=True)
    log = EventLog(home / "sessions.db")
    for id, text, days in sessions:
        updated = time.time() - days * 86_400
        state = SessionState(id, str(cwd), title=text, status="completed", updated=updated)
        log.commit(state, [ItemChanged(UserMessage(text, id=1), seq=1)])
    log.close()


@pytest.fixture
def app(tmp_path):
    with Harness(tmp_path) as harness:
        yield harness


def test_the_oldest_of_300_is_found_and_opened(tmp_path):
    harness = Harness(tmp_path)
    recent = [(f"s{number}", f"topic {number}", 1) for number in range(299)]
    store(harness.home, harness.cwd, [("old", "the 时区 zebra", 90), *recent])
    with harness as app:
        app.answers = ["0"]
        app.send("/search 时区")
        assert app.transcript.state.id == "old"
        with pytest.raises(UserError, match="No message has"):
            app.send("/search zebra topic")


def test_only_a_failure_outranks_a_newer_session(world):
    world.state.mkdir()
    log, cwd = EventLog(world.state / "sessions.db"), str(world.project)
    for age, verdict in enumerate(("passed", "unverified", "failed")):
        facts = {"updated": time.time() - age, "published": {"verdict": verdict}}
        log.commit(
            SessionState(f"s{age}", cwd, title=f"work {age}", status="completed", **facts), []
        )
    log.close()
    app = world.tui("/resume")
    app.see("needs you · check failed", "unverified")
    assert app.row_of("work 2") < app.row_of("work 0") < app.row_of("work 1")
    assert app.text.count("needs you") == 1


def test_history_reads_one_turn(app):
    app.send("first *words*")
    app.send("second")
    app.answers = ["1"]
    shown = app.send("/history")
    assert "    first *words*" in shown and "Done." in shown and "second" not in shown
    with pytest.raises(UserError, match="from 1 to 2"):
        app.send("/history 3")


def test_history_and_rewind_count_turns_alike(world, model):
    model.reply(Refusal(400, "bad luck"))
    world.run("-p", "handed back")
    world.run("-c", "-p", "answered")
    assert "answered" in world.run("-c", "-p", "/history 1").stdout
    assert "The latest is 1" in world.run("-c", "-p", "/rewind 2 files").stderr


def test_a_fork_goes_on_by_itself(app):
    app.send("shared")
    app.send("/rename Plan A")
    original = app.transcript.state.id
    app.send("/fork")
    app.send("only in the copy")
    assert app.transcript.state.title == "Plan A (fork)"
    app.send(f"/resume {original}")
    with pytest.raises(UserError, match="from 1 to 1"):
        app.send("/history 2")


def test_a_name_stays_text(app):
    app.send("/name __init__ *is* snake_case")
    assert "<td>__init__ *is* snake_case</td>" in MarkdownIt("js-default").render(
        app.send("/status")
    )


def test_a_watcher_changes_nothing_until_it_takes_control(world):
    world.tui("hello").see("Nothing is scripted")
    watcher = world.tui("--observe")
    watcher.enter("/name mine")
    watcher.see("Another window controls")
    watcher.press("ctrl+u")
    watcher.enter("/control")
    watcher.enter("/name mine")
    watcher.see("is now “mine”")


def test_deleting_this_session_asks_first(app):
    app.send("hello")
    id = app.transcript.state.id
    app.answers = ["no", "yes"]
    app.send("/delete")
    assert app.transcript.state.id == id
    app.send("/delete")
    with pytest.raises(UserError, match="no session"):
        app.send(f"/resume {id}")


@pytest.mark.parametrize(
    "line",
    ["/cancel", "/steer", "/queue", "/fork", "/history", "/search", "/delete", "/compact"],
)
def test_a_command_with_nothing_to_act_on_says_so(app, line):
    with pytest.raises(UserError, match=r"^(No|Give|Th)"):
        app.send(line)


def test_the_queue_is_listed_changed_and_resumed(world, model):
    model.reply("Working", gate := Gate())
    model.reply(Refusal(400, "bad luck"))
    app = world.tui("start", size=(80, 50))
    app.see("Working")
    for text in ("one", "two", "//three", "four"):
        app.enter(f"/queue {text}")
    app.enter("/queue remove 1")
    app.enter("/status")
    app.see("Removed “one”", "running", "accepted · two", "accepted · four")
    app.enter("/queue edit 2")
    app.see_draft("/queue //three")
    app.press("ctrl+u")
    app.enter("/steer go left")
    app.see_draft("")
    app.wait(lambda: "go left" in app.text)
    gate.set()
    app.see("bad luck")
    assert model.said("user")[-1] == "go left"
    app.enter("/queue send 2")
    app.wait(lambda: model.said("user")[-1].endswith("two"))
    assert "four" in "".join(model.said("user", -2))


def test_enter_resumes_the_queue_after_a_cancel(world, model):
    model.reply("Working", Gate())
    app = world.tui("start")
    app.see("Working")
    app.enter("/queue later")
    app.enter("/stop")
    app.see("Stopped")
    app.enter("/status")
    app.see("interrupted", "accepted · later")
    app.press("enter")
    app.wait(lambda: model.said("user")[-1].endswith("later"))


def test_the_command_line_searches_exports_and_prunes(world):
    ages = {"stale": 90, "kept": 90, "open": 90, "fresh": 1}
    store(world.state, world.project, [(id, f"about {id}", days) for id, days in ages.items()])

    def run(*words):
        return world.run("sessions", *words)

    (hit,) = json.loads(run("search", "about", "--json", "stale").stdout)
    assert (hit["id"], hit["state"], hit["cwd"]) == ("stale", "completed", str(world.project))
    assert "about kept" in run("export", "ke").stdout
    run("export", "kept", "--format", "json", "out")
    assert json.loads(world.read("out"))["id"] == "kept"
    assert run("delete", "fresh", "missing").returncode == 1
    run("pin", "kept")
    world.tui("--resume", "open").see("about open")
    doomed, total = run("prune", "--older-than", "30", "--dry-run").stdout.splitlines()
    assert doomed.startswith("Would delete stale") and total == "1 session would go."
    assert "Deleted stale" in run("prune", "--older-than", "30").stdout
    assert {row["id"] for row in world.sessions()} == {"kept", "open", "fresh"}
    assert "Deleted fresh" in run("delete", "fresh").stdout
