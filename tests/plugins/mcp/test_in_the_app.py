import json
import subprocess
import sys

from support.model import call
from support.waiting import until
from support.world import COMMAND, is_alive


def test_a_prompt_and_an_approved_tool(world, model, mock):
    world.configure(mock("noisy") + mock("broken", name="broken"))
    controls = "10%\r55%\rdone\x1b[K\n\x1b[2J\x1b[?1049l\x1b]0;stolen\a\x1b[32mfine"
    model.reply(call("mcp__mock__echo", text=controls))
    model.reply(call("mcp__mock__hang"))
    app = world.tui(size=(160, 40))
    app.see("exited with code 3", "missing setting FOO")
    app.enter("/mock:note don't ship yet")
    app.approve()
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user") == ['note {"text": "don\'t ship yet"}']
    app.approve()
    app.see("1/4 digging")
    app.press("escape")
    app.wait(lambda: "notifications/cancelled" in world.read("notes"))
    assert "fine" in model.said("tool")[0]
    assert b"NOISE" not in app.output and b"\x1b]0;stolen" not in app.output
    assert app.emulator.mode(1049)
    assert app.text.count("missing setting FOO") == 1


def test_the_subcommand(world, mock_command):
    added = world.run("mcp", "add", "mock", "--env", "A=it's", "--", *mock_command, "--flag")
    assert "Added mock" in added.stdout + added.stderr
    assert "9 tools" in world.run("mcp", "list").stdout
    assert world.run("mcp", "remove", "mock").returncode == 0
    assert world.run("mcp", "remove", "mock").returncode != 0


def test_a_server_needs_trust_and_stays_in_its_project(world, model, mock_command):
    def tools_offered(**where):
        world.run("--print", "hello", **where)
        return str(model.requests[-1]["tools"])

    server = {"command": mock_command[0], "args": mock_command[1:]}
    world.write(".mcp.json", json.dumps({"mcpServers": {"mock": server}}))
    assert "mcp__" not in tools_offered()
    assert not (world.project / "notes").exists()
    world.run("trust")
    world.run("mcp")
    assert "mcp__mock__echo" in tools_offered()
    assert "mcp__" not in tools_offered(cwd=world.write("~/other/file").parent)


def test_the_sdk_is_not_loaded_without_a_server(tmp_path):
    program = """
import pathlib, sys
from openprogram.api.testing import Harness
with Harness(pathlib.Path(sys.argv[1])) as harness:
    harness.send("hello")
    assert "no MCP servers" in harness.send("/mcp")
assert not {"mcp", "mcp_types"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_a_killed_worker_leaves_no_server_and_no_hook(world):
    lasting = "timeout 600 sleep 600 & echo $! >> pids; wait"
    world.configure(
        f'[mcp.deaf]\ncommand = ["sh", "-c", "{lasting}"]\n'
        f'[[hooks]]\nevent = "prompt"\ncommand = "{lasting}"'
    )
    pids = world.write("pids")
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: len(pids.read_text().split()) == 2)
    started = [int(pid) for pid in pids.read_text().split()]
    world.end_worker()
    until(lambda: not any(map(is_alive, started)))
