"""Against the protocol's reference server."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

from support import needs
from support.waiting import until

PACKAGE, VERSION = "@modelcontextprotocol/server-everything", "2026.8.31"
CACHE = Path.home() / ".cache" / "openprogram-tests"

# It has no setting for its address and would listen on all of them, so this is loaded first.
ON_LOOPBACK = """
const { Server } = require("net");
const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => console.log("port", this.address().port));
};
"""


@pytest.fixture
def script():
    needs.program("npm")
    folder = CACHE / f"server-everything-{VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "installed").exists():
            options = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefix", folder]
            subprocess.run(["npm", "install", *options, f"{PACKAGE}@{VERSION}"], check=True)
            (folder / "installed").touch()
    return str(folder / "node_modules" / PACKAGE / "dist" / "index.js")


@pytest.fixture(params=["stdio", "http"])
def config(request, script, tmp_path):
    if request.param == "stdio":
        yield f"[mcp.all]\ncommand = {json.dumps(['node', script, 'stdio'])}"
        return
    (preload := tmp_path / "loopback.cjs").write_text(ON_LOOPBACK)
    command = ["node", "--require", preload, script, "streamableHttp"]
    environment = {"PATH": os.environ["PATH"]}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = next(line.split()[1] for line in server.stdout if line.startswith("port "))
            yield f'[mcp.all]\nurl = "http://127.0.0.1:{port}/mcp"'
        finally:
            server.kill()


def test_tools_prompts_and_resources(config, start):
    harness = start(config)
    assert "get-sum" in harness.send("/mcp all")
    assert "42" in harness.call("mcp__all__get-sum", a=40, b=2).output
    assert harness.call("mcp__all__get-sum", a="many").status == "failed"
    assert harness.call("mcp__all__get-tiny-image").attachments[0].media_type == "image/png"
    weather = harness.call("mcp__all__get-structured-content", location="Chicago")
    assert "temperature" in json.loads(weather.output)

    harness.send('/all:args-prompt "San Remo" Western Liguria')
    assert "San Remo, Western Liguria" in str(harness.requests[-1].messages[-1])
    harness.send("/all:resource-prompt Text 3")
    assert "Resource 3" in str(harness.requests[-1].messages[-1])

    assert "dynamic/text/{resourceId}" in harness.call("mcp_list_resources").output
    for kind in ("text", "blob"):
        read = harness.call(
            "mcp_read_resource", server="all", uri=f"demo://resource/dynamic/{kind}/5"
        )
        assert "Resource 5" in read.output
    assert harness.call("mcp_read_resource", server="all", uri="demo://none").status == "failed"


def test_the_root_is_the_project_unless_the_command_names_a_folder(script, start, tmp_path):
    harness = start(
        f"[mcp.all]\ncommand = {json.dumps(['node', script, 'stdio'])}\n"
        f"[mcp.placed]\ncommand = {json.dumps(['node', script, 'stdio', str(tmp_path)])}"
    )
    until(lambda: "get-roots-list" in harness.send("/mcp all"))
    assert harness.cwd.as_uri() in harness.call("mcp__all__get-roots-list").output
    assert "get-sum" in (placed := harness.send("/mcp placed"))
    assert "get-roots-list" not in placed


def test_arguments_are_completed_by_the_server(script, world):
    world.configure(f"[mcp.all]\ncommand = {json.dumps(['node', script, 'stdio'])}")
    app = world.tui()
    app.enter("/all:simple-prompt")  # waits for the server to start
    app.see("Nothing is scripted")
    app.send("/all:completable-prompt Engineering ")
    app.see("Alice", "Charlie")
