import json
import shlex

import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness
from openprogram_doctor import checks
from openprogram_mcp import server
from support.waiting import until
from support.world import is_alive


def notes(harness, kind):
    lines = (harness.cwd / "notes").read_text().splitlines()
    return [line.split()[1] for line in lines if line.startswith(f"{kind} ")]


def servers_offered(harness):
    harness.send("hello")
    return {tool.name.split("__")[1] for tool in harness.requests[-1].tools if "__" in tool.name}


def test_slow_servers_hold_up_nothing(tmp_path, mock):
    config = mock(name="quick") + mock("late", name="late") + mock("never", name="never")
    with Harness(tmp_path, config=config) as harness:
        until(lambda: servers_offered(harness) == {"quick"})
        (harness.cwd / "late").touch()
        until(lambda: servers_offered(harness) == {"quick", "late"})
    assert not any(is_alive(int(pid)) for pid in notes(harness, "pid"))


def test_one_that_is_never_ready_is_named_and_can_be_retried(start, mock, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(server, "START_SECONDS", 0.1)
        harness = start(mock("never"))
        assert "**mock**: failed. It was not ready in 0.1 s." in harness.send("/mcp")
    (harness.cwd / "never").touch()
    assert "ready. 9 tools, 4 prompts" in harness.send("/mcp restart mock")


def test_a_failed_start_shows_its_code_and_last_line_but_no_secret(start, mock):
    harness = start(
        mock("broken", more='env = { TOKEN = "hunter2hunter2" }')
        + '[mcp.absent]\ncommand = ["./absent"]\n[mcp.empty]\n'
        + mock(name="idle", more="enabled = false")
    )
    shown = harness.send("/mcp") + harness.send("/mcp mock")
    assert "exited with code 3. It last said: missing setting FOO" in shown
    assert "TOKEN" in shown and "hunter2" not in shown
    assert "./absent can't be run" in shown
    assert "either a command or a url" in shown
    assert "**idle**: off" in shown


def test_a_crash_is_followed_by_a_restart_and_never_by_the_same_call(start, mock):
    harness = start(mock())
    call = harness.call("mcp__mock__crash")
    assert call.status == "failed"
    assert "exited with code 7. It last said: out of cheese" in call.output
    assert harness.call("mcp__mock__echo", text="back").output == "back"
    assert notes(harness, "call") == ["crash", "echo"]


def test_a_restart_that_fails_is_not_tried_again(start, mock, tmp_path):
    (mended := tmp_path / "project" / "mended").parent.mkdir()
    mended.touch()
    harness = start(mock("broken"))
    harness.call("mcp__mock__crash")
    mended.unlink()
    assert "code 3" in harness.call("mcp__mock__echo").output
    assert servers_offered(harness) == set()
    assert len(notes(harness, "pid")) == 2


def test_no_descendant_outlives_the_project(tmp_path, mock_command):
    leave = "import os, time; os.setsid(); time.sleep(600)"
    script = f"""
        (trap '' TERM; exec sleep 600) & echo pid $! >> notes
        ({shlex.join([mock_command[0], "-c", leave])} & echo pid $! >> notes)
        {shlex.join(mock_command)}
    """
    config = f"[mcp.wrapped]\ncommand = {json.dumps(['sh', '-c', script])}"
    with Harness(tmp_path, config=config) as harness:
        until(lambda: servers_offered(harness))
        pids = [int(pid) for pid in notes(harness, "pid")]
        assert sum(map(is_alive, pids)) == 3
    assert not any(map(is_alive, pids))


def test_servers_follow_the_config(start, mock, mock_command):
    harness = start()
    assert "ready" in harness.send(f"/mcp add mock --env=A=b=c -- {shlex.join(mock_command)}")
    assert json.loads(harness.call("mcp__mock__look").output)["A"] == "b=c"
    (harness.home / "config.toml").write_text(mock(more='env = { A = "changed" }'))
    harness.send("/mcp")
    assert json.loads(harness.call("mcp__mock__look").output)["A"] == "changed"
    assert "Removed mock" in harness.send("/mcp remove mock")
    until(
        lambda: not any(is_alive(int(pid)) for pid in notes(harness, "pid")),
        pause=lambda: harness.send("/mcp"),
    )
    assert servers_offered(harness) == set()


def test_a_name_with_a_dot_is_removed_and_comments_stay(start, mock):
    kept = "# Mine\n" + mock(name="docs", more="enabled = false  # for now")
    harness = start(kept + mock(name='"docs.example"', more="enabled = false"))
    assert harness.send("/mcp remove docs.example") == "Removed docs.example from your config.toml."
    assert (harness.home / "config.toml").read_text() == kept


def test_a_slow_server_costs_doctor_no_other_finding(tmp_path, mock, monkeypatch):
    monkeypatch.setattr(server, "PATIENCE_SECONDS", server.PATIENCE_SECONDS / 100)
    monkeypatch.setattr(checks, "CHECK_SECONDS", checks.CHECK_SECONDS / 2)
    with Harness(tmp_path, config=mock("never")) as harness:
        findings = {name: finding for name, _, finding in harness.query("/worker-checks")}
    assert findings["MCP"] == "mock is starting." and "Files" in findings


def test_mistakes_change_nothing(start):
    harness = start()
    (harness.home / ".mcp.json").write_text('{"other": {"command": "x", "disabled": true}}')
    for arguments, complaint in {
        "add x": "Use /mcp add",
        "add a.b true": "letters, digits",
        "add list true": "not a word of /mcp",
        "add Other true": "already a server called other",
        "add x --env nothing true": "NAME=VALUE",
        "add x --header 'A: b' true": "--header with a URL",
        "add x --wrong true": "no option --wrong",
        "add x 'open": "closing quotation",
        "remove other": r"Remove it from a \.mcp\.json",
        "login other": "only a URL",
        "restart": "Use /mcp",
        "nobody": "no MCP server called nobody",
    }.items():
        with pytest.raises(UserError, match=complaint):
            harness.send(f"/mcp {arguments}")
    assert (harness.home / "config.toml").read_text() == ""
