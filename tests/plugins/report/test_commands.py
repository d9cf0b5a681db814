import json
import os
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from openprogram.api import TurnEnd, UserError
from openprogram.api.testing import Harness
from openprogram.worker.bound_session import BoundSession
from openprogram_report import transcripts
from openprogram_report.view import _progress
from support.model import call

FIXTURES = Path(__file__).parent / "fixtures"
MAKEFILE = "test:\n\t@echo 2 passed in 0.01s\n"
PLACES = {"claude": "projects/-app/aaaa.jsonl", "codex": "sessions/2027/01/02/bbbb.jsonl"}


@pytest.fixture
def harness(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    for agent, place in PLACES.items():
        (file := tmp_path / agent / place).parent.mkdir(parents=True)
        file.write_bytes((FIXTURES / f"{agent}.jsonl").read_bytes())
    with Harness(tmp_path) as made:
        yield made


def remark(harness):
    return [each for each in harness.transcript.items.values() if isinstance(each, TurnEnd)][
        -1
    ].remark


def test_an_undo_is_a_change_that_no_check_has_followed(harness):
    harness.call("write", path="Makefile", content=MAKEFILE)
    harness.call("write", path="fix.py", content="x = 1\n")
    harness.call("bash", command="make test")
    harness.send("/undo --yes")
    now = harness.query("/report:data")
    assert now["verdict"]["kind"] == harness.transcript.state.published["verdict"] == "unverified"
    assert "fix.py" in harness.query(f"/report:record {now['verdict']['item']}")["text"]


def test_the_users_own_edit_after_a_check_is_noticed(harness):
    harness.call("write", path="Makefile", content=f"{MAKEFILE}\t@date >written-by-the-check\n")
    harness.call("bash", command="make test")
    harness.send("thanks")
    (harness.cwd / "__pycache__").touch()
    os.utime(harness.cwd / "__pycache__", (time.time(),) * 2)
    assert harness.query("/report:data")["verdict"]["kind"] == "passed"
    os.utime(harness.cwd / "Makefile", (time.time(),) * 2)
    now = harness.query("/report:data")
    assert now["verdict"]["text"] == "1 file changed · unverified"
    assert now["changes"][0]["text"] == "Makefile · changed outside this session"


def test_a_turn_reads_only_itself_and_carries_over_what_is_open(harness, monkeypatch):
    harness.call("write", path="Makefile", content="test:\n\t@test -e fix\n")
    harness.call("bash", command="make test")
    newest, read, items = max(harness.transcript.items), [], BoundSession.items
    monkeypatch.setattr(
        BoundSession, "items", lambda s, after=0: read.append(after) or items(s, after)
    )
    harness.call("write", path="fix", content="")
    assert remark(harness) == "1 file changed · tests failed"
    harness.call("bash", command="make test")
    assert remark(harness) == "tests passed"
    assert min(read) >= newest - 1
    harness.send("/compact")
    assert remark(harness) == ""


def test_turns_end_with_a_verdict_when_there_is_one(harness):
    written = harness.call("write", path="Makefile", content=MAKEFILE)
    assert remark(harness) == "1 file changed · unverified"
    harness.call("plan", steps=[{"text": "One", "status": "done"}, {"text": "Two"}])
    assert remark(harness) == ""
    harness.call("bash", command="make test")
    assert remark(harness) == "tests passed"
    assert harness.transcript.state.published["verdict"] == "passed"

    now = harness.query("/report:data")
    assert now["verdict"]["text"] == "1 file changed · tests passed since"
    assert [(step["text"], step["known"]) for step in now["plan"]] == [("Two", "planned")]
    assert "2 passed" in harness.query(f"/report:record {now['checks'][0]['item']}")["text"]
    then = harness.query(f"/report:data --until {written.id}")
    assert (then["checks"], then["plan"]) == ([], [])


@pytest.mark.parametrize("agent", PLACES)
def test_another_agents_transcript(harness, agent, monkeypatch):
    monkeypatch.setattr(transcripts, "MAX_LINE_BYTES", 5000)
    junk = b'{"cut\n\xff\n[]\n{"type": "user"}\n' + b"x" * 12_000 + b"\n"
    (harness.cwd / "t.jsonl").write_bytes(junk + (FIXTURES / f"{agent}.jsonl").read_bytes())
    _, made = harness.query('/report:print {"target": "t.jsonl"}')
    assert (made["verdict"]["kind"], made["unreadable"]) == ("unverified", 5)
    assert [each["status"] for each in made["checks"]] == ["passed", "failed"]
    assert [each["text"] for each in made["changes"]] == [
        "notes.py",
        "add.py · unittest passed since",
    ]
    _, record = harness.query(
        f'/report:print {{"target": "t.jsonl", "record": {made["checks"][1]["item"]}}}'
    )
    assert "-1 != 3" in record["text"]


def test_an_open_view_is_not_refreshed_for_a_read(harness):
    def progress():
        return _progress(
            SimpleNamespace(state=harness.transcript.state, transcript=harness.transcript)
        )

    harness.call("write", path="a", content="x")
    before = progress()
    harness.call("read", path="a")
    assert progress() == before
    harness.call("bash", command="true")
    assert progress() != before


def test_recent_sessions(harness, tmp_path):
    os.utime(tmp_path / "codex" / PLACES["codex"], (0, 0))
    _, [found] = harness.query('/report:print {"listing": true}')
    assert (found["agent"], found["title"]) == ("Claude Code", "Fix the add function")
    harness.answers.append(found["path"])
    assert "notes.py" in harness.send("/report --list")
    assert "notes.py" in harness.send("/report aaa")


@pytest.mark.parametrize(
    "line",
    ["/report nope", "/report .", "/report a b", "/report:record 9", "/report:data --until x"],
)
def test_bad_input_is_refused(harness, line):
    with pytest.raises(UserError):
        harness.send(line)


def test_in_the_app_and_on_the_command_line(world, model):
    assert "no session yet" in world.run("report").stderr
    model.reply(call("write", path="a.py", content="answer = 42\n"))
    model.reply("Written.")
    terminal = world.tui("--mode", "auto")
    terminal.enter("write it")
    terminal.see("1 file changed · unverified")
    terminal.enter("/report")
    terminal.see("Needs you", "open\xa0its\xa0record")
    terminal.press("enter")
    terminal.see("write a.py", "+answer = 42")
    assert json.loads(world.run("report", "--json").stdout)["verdict"]["kind"] == "unverified"

    assert world.run("--print", "hello").returncode == 0
    terminal.enter("/new")
    terminal.enter("/resume")
    terminal.see("unverified ·", "hello")
    assert terminal.row_of("hello") < terminal.row_of("unverified ·")
    assert "needs you" not in terminal.text


def test_a_stopped_turn_closes_with_what_it_changed(world, model):
    model.reply(call("bash", command="echo x > a.txt; sleep 60"))
    terminal = world.tui("--mode", "full-access", "go")
    terminal.wait((world.project / "a.txt").exists)
    terminal.press("escape")
    terminal.see("Changed so far: a.txt", "1 file changed · unverified")

    model.reply(call("write", path="b.txt", content=""), call("bash", command="git push --force"))
    terminal.enter("more")
    terminal.wait_until_armed()
    terminal.press("ctrl+c")
    terminal.see("1 file changed, and 1 earlier · unverified")


def test_a_claim_is_set_against_what_ran(world, model):
    terminal = world.tui("--mode", "full-access")
    model.reply("The tests pass.")
    terminal.enter("go")
    terminal.see("says tests pass, but no run was seen")
    model.reply(call("bash", command="./our-own-checker"))
    model.reply("The tests pass.")
    terminal.enter("again")
    terminal.see("says tests pass, but no command was recognised as a test")
