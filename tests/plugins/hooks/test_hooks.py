import asyncio
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from openprogram.api import ShellHook, TextPart, UserError, Workspace
from openprogram.api.testing import Harness
from openprogram_hooks.process import MAX_OUTPUT_BYTES, run
from support.waiting import until
from support.world import is_alive

LEAVE_A_CHILD = "sleep 600 & echo $! > pid.new; mv pid.new pid"


def hook(event, command, **more):
    fields = {"event": event, "command": command, **more}
    return "[[hooks]]\n" + "".join(f"{key} = {json.dumps(fields[key])}\n" for key in fields)


@pytest.fixture
def session(tmp_path):
    with ExitStack() as stack:
        yield lambda *hooks: stack.enter_context(Harness(tmp_path, config="".join(hooks)))


@pytest.fixture
def project(tmp_path):
    environment = {"PATH": os.environ["PATH"], "GREETING": "hello"}
    return SimpleNamespace(workspace=Workspace(tmp_path, tmp_path), environment=environment)


def test_what_a_formatter_does_is_undone_with_the_edit(session):
    app = session(hook("after-tool", "echo 'x = 2' > a.py", tools=["edit"]))
    (file := app.cwd / "a.py").write_text("x = 1\n")
    app.call("edit", path="a.py", old_text="x = 1", new_text="x=2")
    assert file.read_text() == "x = 2\n"
    app.send("/undo --yes")
    assert file.read_text() == "x = 1\n"


def test_each_event_gets_its_facts(session):
    events = ("session-start", "prompt", "before-tool", "after-tool", "turn-end")
    app = session(*(hook(event, "cat >> log") for event in events))
    (file := app.cwd / "a.txt").write_text("apple")
    call = app.call("read", path="a.txt")
    log = app.cwd / "log"
    until(lambda: "turn-end" in log.read_text(), pause=lambda: app.send("/hooks"))
    use = {"tool_name": "read", "tool_input": {"path": "a.txt"}, "paths": [str(file)]}
    own = [
        {},
        {"prompt": "Call read."},
        use,
        use | {"tool_output": call.output, "failed": False},
        {"outcome": "completed", "reply": "Done."},
    ]
    common = {"session_id": app.transcript.state.id, "cwd": str(app.cwd)}
    assert [json.loads(line) for line in log.read_text().splitlines()] == [
        {"event": event, **common, **facts} for event, facts in zip(events, own, strict=True)
    ]


def test_what_is_printed_goes_with_the_message_in_order(session):
    app = session(
        hook("session-start", "echo alpha"),
        hook("session-start", "echo spoiled; exit 1"),
        hook("session-start", "echo beta > made"),
        hook("prompt", "cat made"),
        hook("prompt", "echo gamma"),
    )
    app.send("hi")
    parts = app.requests[0].messages[0].parts
    sent = " ".join(part.text for part in parts if isinstance(part, TextPart))
    assert sent.index("alpha") < sent.index("beta") < sent.index("gamma")
    assert "spoiled" not in sent


@pytest.mark.parametrize(
    ("command", "timeout", "reason"),
    [
        ("echo not today >&2; exit 2", 30, "not today"),
        ("exit 1", 30, "exited with 1"),
        ("kill -9 $$", 30, "signal 9"),
        ("sleep 600", 0.05, "timed out"),
        ("a\0b", 30, "couldn't start"),
    ],
)
def test_a_call_is_blocked_by_an_objection_or_a_broken_guard(session, command, timeout, reason):
    app = session(hook("before-tool", command, timeout=timeout), hook("before-tool", "touch next"))
    assert reason in app.call("write", path="new", content="x").output
    assert not (app.cwd / "new").exists()
    assert not (app.cwd / "next").exists()


@pytest.mark.parametrize(("code", "reason"), [(2, "not today"), (1, "exited with 1")])
def test_a_prompt_is_blocked(session, code, reason):
    app = session(hook("prompt", f"echo not today >&2; exit {code}"))
    with pytest.raises(UserError, match=reason):
        app.send("hi")
    assert not app.requests


def test_after_a_tool_an_objection_is_for_the_model_and_a_failure_for_the_user(session):
    app = session(
        hook("after-tool", "echo crashed >&2; exit 1"), hook("after-tool", "echo lint >&2; exit 2")
    )
    app.call("write", path="new", content="x")
    result = app.requests[-1].messages[-1].parts[0]
    assert "lint" in result.output
    assert "crashed" not in result.output
    assert not result.failed
    shown = [getattr(item, "text", "") for item in app.transcript.items.values()]
    assert any("exited with 1: crashed" in text for text in shown)


def test_tools_are_chosen_by_name(session):
    names = {"exact": "WRITE", "prefix": "Wr*", "partial": "wr", "other": "read"}
    app = session(*(hook("before-tool", f"touch {n}.ran", tools=[names[n]]) for n in names))
    app.call("write", path="new", content="x")
    assert {file.stem for file in app.cwd.glob("*.ran")} == {"exact", "prefix"}


@pytest.mark.parametrize(
    "names", ["Read|Write", "read, write", "wr.*", "^(Edit|Write)$", "Write(*.py)"]
)
def test_names_may_share_a_string(session, names):
    app = session(hook("before-tool", "exit 2", tools=[names]))
    assert "Blocked" in app.call("write", path="new", content="x").output
    assert app.call("glob", pattern="*").status == "completed"
    assert "No tool" not in app.send("/hooks")


def test_a_name_that_no_tool_has_is_remarked_on(session):
    app = session(hook("before-tool", "true", tools=["raed|grep"]))
    for shown in (app.send("/hooks"), str(app.query("/worker-checks"))):
        assert "No tool matches `raed` now" in shown and "Did you mean `read`?" in shown
        assert "matches `grep`" not in shown


@pytest.mark.parametrize(
    ("command", "shell"),
    [
        ("./guard.sh", b"/bin/sh"),
        ('"$CLAUDE_PROJECT_DIR"/guard.sh', b"/usr/bin/env sh"),
        ('sh "$HOME/project/guard.sh"', b"/bin/sh"),
    ],
)
def test_windows_line_ends_are_named_as_the_cause(session, command, shell, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    app = session(hook("before-tool", command))
    (script := app.cwd / "guard.sh").write_bytes(
        b"#!%b\r\nif true; then\r\n  exit 0\r\nfi\r\n" % shell
    )
    script.chmod(0o755)
    assert "guard.sh has Windows line ends" in app.call("glob", pattern="*").output


def test_a_script_hears_of_a_turn_end_hook_that_fails(world):
    world.configure(hook("turn-end", "grep -o scripted >&2; exit 2"))
    assert "exited with 2: scripted" in world.run("-p", "hi").stderr


def test_the_command_lists_them(session):
    app = session(hook("before-tool", "a | b `c`", tools=["mcp*"], timeout=5))
    assert "| before-tool | `mcp*` | `` a \\| b `c` `` | 5s |" in app.send("/hooks")


def test_with_none_the_command_shows_how_to_add_one(session):
    assert "[[hooks]]" in session().send("/hooks")


def test_with_none_nothing_more_is_loaded():
    script = """
import sys, types, openprogram.api as api
before = set(sys.modules)
import openprogram_hooks as hooks
session = types.SimpleNamespace(project=types.SimpleNamespace(config=api.Config()))
assert hooks.openprogram_event(api.PromptSent("hi"), session) is None
assert hooks.openprogram_before_tool(api.ToolUse(1, "read", "read", {}, None), session) is None
print(*set(sys.modules) - before)
"""
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.split() == ["openprogram_hooks"]


def test_unread_input_and_a_background_child_hold_nothing_up(project, tmp_path):
    chosen = ShellHook("prompt", f"{LEAVE_A_CHILD}; echo $GREETING")
    ended = asyncio.run(run(chosen, "x" * 2_000_000, project))
    child = int((tmp_path / "pid").read_text())
    assert is_alive(child)
    os.kill(child, signal.SIGKILL)
    assert (ended.code, ended.stdout) == (0, "hello")


def test_output_is_bounded(project):
    ended = asyncio.run(run(ShellHook("prompt", "yes | head -c 3000000"), "", project))
    assert ended.stdout.endswith("y\n[The rest is cut.]")
    assert len(ended.stdout) < MAX_OUTPUT_BYTES + 100


def test_cancelling_kills_the_whole_group(project, tmp_path):
    async def cancel_it():
        task = asyncio.create_task(run(ShellHook("prompt", f"{LEAVE_A_CHILD}; wait"), "", project))
        await asyncio.to_thread(until, (tmp_path / "pid").exists)
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel_it())
    until(lambda: not is_alive(int((tmp_path / "pid").read_text())))
