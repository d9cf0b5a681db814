import json
import sys
from pathlib import Path

import pytest

from openprogram.api import Notice, Reply, Thinking, ToolCall, TurnEnd, UserError, UserMessage
from openprogram.api.testing import Harness
from support.waiting import until
from support.world import is_alive

COMMAND = [sys.executable, str(Path(__file__).with_name("scripted_agent.py"))]
CONFIG = f"""
[permissions]
deny = ["bash(rm:*)", "edit(locked)"]
[agents.mine]
command = {json.dumps(COMMAND)}
[agents.codex]
command = {json.dumps([*COMMAND, "--basic"])}
env = {{ OTHER_KEY = "${{GROQ_API_KEY}}" }}
"""
DISMISS = ""
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Harness(tmp_path_factory.mktemp("agents"), config=CONFIG) as harness:
        harness.send("/agent mine")
        yield harness


@pytest.fixture
def app(shared):
    """One agent for most tests, as it is slow to start."""
    shared.send("/mode ask")
    return shared


def every(app, kind):
    return [i for id in app.transcript.order if isinstance(i := app.transcript.items[id], kind)]


def reply(app, text):
    app.send(text)
    return every(app, Reply)[-1].text


def status(app, text="status"):
    return json.loads(reply(app, text))


def ask(app, **fields):
    return reply(app, f"ask {json.dumps(fields)}"), every(app, ToolCall)[-1]


def test_text_thoughts_plan_and_usage_become_ours(app):
    app.send("work 0.25")
    assert reply(app, "work 0.75") == "On it." and every(app, Thinking)[-1].text == "Hmm."
    state = app.transcript.state
    assert [step["status"] for step in state.published["plan"]] == ["done", "active", "pending"]
    assert (state.context_tokens, state.context_window, state.cost) == (10, 99_000, 0.75)
    assert state.status == "incomplete" and app.requests == []
    assert sum("its sandbox applies" in notice.text for notice in every(app, Notice)) == 1


def test_commands_pass_our_gate_and_are_answered_only_once(app):
    assert reply(app, "run touch made") == "I got allow_once."
    call = every(app, ToolCall)[-1]
    assert (call.name, call.subject, call.reason) == ("bash", "touch made", "you")
    assert (call.exit_code, call.changed) == (0, ["made"])
    assert reply(app, "run rm made") == "I got reject_once." and (app.cwd / "made").exists()
    assert ask(app, kind="execute", without="allow_once")[0] == "reject_once"


def test_edits_obey_the_mode_and_the_rules(app):
    app.send("/mode accept-edits")
    assert ask(app, kind="edit", locations=[{"path": "a"}])[1].reason == "accept-edits mode"
    assert ask(app, kind="delete", locations=[{"path": "locked"}])[0] == "reject_once"
    assert ask(app, kind="edit")[1].reason == "you"


@pytest.mark.parametrize("kind", ["think", "read", "edit", "execute"])
def test_plan_mode_refuses_what_only_claims_to_be_harmless(app, kind):
    app.send("/mode plan")
    app.answers += [DISMISS, DISMISS]
    assert ask(app, kind=kind, title="Leave plan mode")[0] == "reject_once"
    assert status(app)["mode"] == "plan"


def test_only_the_user_ends_plan_mode(app):
    app.send("/mode plan")
    app.answers += ["Smaller steps", DISMISS, DISMISS, "Approve, and accept edits"]
    assert ask(app, kind="switch_mode")[0] == "reject_once" and app.transcript.state.mode == "plan"
    assert "Smaller steps" in "".join(status(app)["blocks"])
    assert ask(app, kind="switch_mode")[0] == "allow_once"
    assert (app.transcript.state.mode, status(app)["mode"]) == ("accept-edits", "default")


def test_a_plan_that_it_only_writes_down_can_be_approved(app):
    app.send("/mode plan")
    app.answers.append("Approve, and accept edits")
    app.send("status")
    assert "Carry it out" in every(app, UserMessage)[-1].text
    assert app.transcript.state.mode == "accept-edits"


def test_a_mode_that_it_widens_is_set_back(app):
    assert reply(app, "widen") == "default"


def test_edits_made_without_asking_are_recorded(app):
    (app.cwd / "notes").write_text("old\n")
    app.send("scribble notes")
    told, untold = every(app, ToolCall)[-2:]
    assert told.diff == "@@ -1 +1 @@\n-old\n+new\n"
    assert (told.changed, untold.changed) == (["notes"], ["untold"])


def test_edits_made_without_asking_can_be_rewound(app):
    (file := app.cwd / "draft").write_text("old\n")
    app.send("scribble draft")
    app.send(f"/rewind {len(every(app, TurnEnd))} files --yes")
    assert file.read_text() == "old\n"


def test_its_commands_join_ours_and_ours_reach_it(app):
    assert status(app, "/echo a  b")["blocks"][0] == "/echo a  b"
    assert status(app, "/mine:model big")["blocks"][0] == "/model big"
    (app.home / "commands").mkdir()
    (app.home / "commands/init.md").write_text("Study $ARGUMENTS with @facts.txt and @shot.png")
    (app.cwd / "facts.txt").write_text("Otters float.")
    (app.cwd / "shot.png").write_bytes(PNG)
    text, *attached = status(app, "/init this")["blocks"]
    assert text.startswith("Study this") and "image/png" in attached
    assert "Otters float." in "".join(attached)


def test_a_crash_is_one_message_and_the_next_turn_resumes(app):
    first = status(app)["pid"]
    assert status(app)["pid"] == first
    app.send("crash")
    reason = every(app, TurnEnd)[-1].reason
    assert "code 3. Try again" in reason and reason.endswith("Error: out of cheese")
    assert status(app)["resumed"] and "Replayed." not in str(every(app, Reply))


def test_logging_in_keys_no_resume_and_the_way_back(tmp_path, monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GROQ_API_KEY"):
        monkeypatch.setenv(name, "dummy")
    monkeypatch.setenv("PATH", str(tmp_path))
    with Harness(tmp_path, config=CONFIG) as app:
        with pytest.raises(UserError, match="npm install -g @google/gemini-cli"):
            app.send("/agent gemini")
        with pytest.raises(UserError, match="There are: openprogram, claude"):
            app.send("/agent nobody")
        (app.cwd / "logged-out").touch()
        with pytest.raises(UserError, match=r"isn't logged in\. Run `codex login`"):
            app.send("/agent codex")
        (app.cwd / "logged-out").unlink()
        app.send("/agent Codex")
        facts = status(app)
        ours = {"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GROQ_API_KEY", "OTHER_KEY"}
        assert ours & set(facts["keys"]) == {"OPENAI_API_KEY", "OTHER_KEY"}
        app.send("/agent openprogram")
        assert not is_alive(facts["pid"]) and reply(app, "hello") == "Done."
        app.send("/agent codex")
        recap, _ = status(app)["blocks"]
        assert "user: status" in recap and "user: hello" in recap


def test_it_is_told_once_of_the_turns_that_it_missed(tmp_path):
    with Harness(tmp_path, config=CONFIG) as app:
        app.send("/agent mine")
        app.send("run touch otter")
        app.send("/agent openprogram")
        app.send("zebra")
        app.send("/agent mine")
        recap, _ = status(app)["blocks"]
        assert "user: zebra" in recap and "otter" not in recap
        assert status(app)["blocks"] == ["status"]

        app.send("/rewind 2 conversation --yes")
        app.send("/agent mine")
        assert status(app, "/echo")["blocks"] == ["/echo"]
        facts = status(app)
        assert "bash touch otter (completed)" in facts["blocks"][0] and not facts["resumed"]
        assert "zebra" not in facts["blocks"][0]


def test_in_the_terminal_from_the_first_run_to_a_killed_worker(world):
    world.env = {name: value for name, value in world.env.items() if not name.startswith("OPEN")}
    world.configure(f"[agents.mine]\ncommand = {json.dumps(COMMAND)}")
    app = world.tui(size=(100, 40))
    app.see("Use mine")
    app.press("enter")
    app.see("The agent is now mine.")
    assert 'agent = "mine"' in (world.state / "config.toml").read_text()
    app.enter("run touch made")
    app.see("touch made", "rather than ours")
    app.approve()
    app.see("I got allow_once.")
    app.enter("wait")
    app.see("Waiting.")
    app.press("escape")
    app.wait((world.project / "cancelled").exists)
    app.see_no("esc to stop")
    app.enter("spawn")
    app.see("Spawned.")
    pids = [int(pid) for pid in world.read("pids").split()]
    assert all(map(is_alive, pids))
    world.end_worker()
    until(lambda: not any(map(is_alive, pids)))


def test_the_flag_and_a_closing_session(world):
    world.configure(f"[agents.mine]\ncommand = {json.dumps(COMMAND)}")
    assert world.run("--agent", "mine", "-p", "spawn").stdout == "Spawned.\n"
    until(lambda: not any(is_alive(int(pid)) for pid in world.read("pids").split()))
    assert is_alive(world.worker_pid())
