"""Run real outside agents through the real terminal, against a mock model. Linux only.

    python scripts/check_agents.py [claude|codex|gemini|opencode ...]

Each is installed with npm on first use, then run with a cleared environment in a network
namespace that has only loopback. It must pass an approved command, an approved edit and its
/undo, a deny rule, an approved plan, a resume and a fork.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from uuid import uuid4

CACHE = Path.home() / ".cache/openprogram-tests/agents"
KEY = "sk-mock-0123456789"
INSIDE = "--inside"
RECAP = "took place without you"
Json = dict[str, Any]


class Step(NamedTuple):
    text: str = ""
    tool: str = ""
    arguments: Json | None = None


def call(tool: str, **arguments: str) -> Step:
    return Step("", tool, arguments)


class Agent(NamedTuple):
    package: str
    version: str
    shell: Callable[[str], Step]  # given a line
    write: Callable[[str], Step]  # given a path
    env: dict[str, str]  # in these two, $url is the mock
    files: dict[str, str]
    bin: str = ".bin"


_OPENCODE = {
    "model": "mock/mock",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "$url/v1", "apiKey": "{env:OPENAI_API_KEY}"},
            "models": {"mock": {}},
        }
    },
}
_GEMINI = {
    "model": {"name": "gemini-2.5-pro"},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
_CODEX = """
model = "mock"
model_provider = "mock"
analytics.enabled = false
features = { apps = false, plugins = false, remote_plugin = false }
model_providers.mock = { name = "mock", base_url = "$url/v1", env_key = "OPENAI_API_KEY" }
"""
_PATCH = "apply_patch <<'END'\n*** Begin Patch\n*** Add File: {}\n+stripes\n*** End Patch\nEND"
AGENTS = {
    "claude": Agent(
        "@agentclientprotocol/claude-agent-acp",
        "0.117.1",
        lambda line: call("Bash", command=line),
        lambda path: call("Write", file_path=path, content="stripes\n"),
        {
            "ANTHROPIC_BASE_URL": "$url",
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        },
        {},
    ),
    "codex": Agent(
        "@agentclientprotocol/codex-acp",
        "2.14.1",
        lambda line: call("exec_command", cmd=line, sandbox_permissions="require_escalated"),
        lambda path: call("exec_command", cmd=_PATCH.format(path)),
        {"OPENAI_API_KEY": KEY},
        {".codex/config.toml": _CODEX},
    ),
    "gemini": Agent(
        "@google/gemini-cli",
        "0.72.0",
        lambda line: call("run_shell_command", command=line),
        lambda path: call("write_file", file_path=path, content="stripes\n"),
        {
            "GOOGLE_GEMINI_BASE_URL": "$url",
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        {".gemini/settings.json": json.dumps(_GEMINI)},
    ),
    "opencode": Agent(
        "opencode-linux-x64",
        "1.19.5",
        lambda line: call("bash", command=line, description="Run it"),
        lambda path: call("write", filePath=path, content="stripes\n"),
        {
            "OPENAI_API_KEY": KEY,
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "npm_config_offline": "true",
        },
        {".config/opencode/opencode.json": json.dumps(_OPENCODE)},
        "opencode-linux-x64/bin",
    ),
}


def chat(step: Step) -> Iterator[Json]:
    function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
    made = {"index": 0, "id": uuid4().hex, "type": "function", "function": function}
    delta = {"tool_calls": [made]} if step.tool else {"content": step.text}
    finish = "tool_calls" if step.tool else "stop"
    yield {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def messages(step: Step) -> Iterator[Json]:
    usage = {"input_tokens": 50, "output_tokens": 5}
    message = {"id": uuid4().hex, "role": "assistant", "model": "mock", "content": []}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": step.text}
    if step.tool:
        block = {"type": "tool_use", "id": uuid4().hex, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "message_start", "message": message | {"type": "message", "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = {"stop_reason": "tool_use" if step.tool else "end_turn"}
    yield {"type": "message_delta", "delta": reason, "usage": usage}
    yield {"type": "message_stop"}


def responses(step: Step) -> Iterator[Json]:
    item: Json = {"type": "message", "id": uuid4().hex, "role": "assistant", "content": []}
    if step.tool:
        item = {"type": "function_call", "call_id": uuid4().hex, "name": step.tool}
        item["arguments"] = json.dumps(step.arguments)
    else:
        yield {"type": "response.output_item.added", "item": item}
        yield {"type": "response.output_text.delta", "delta": step.text}
        item = item | {"content": [{"type": "output_text", "text": step.text}]}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": uuid4().hex}}


def gemini(step: Step) -> Iterator[Json]:
    made = {"functionCall": {"name": step.tool, "args": step.arguments}}
    content = {"role": "model", "parts": [made if step.tool else {"text": step.text}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}


class Mock(ThreadingHTTPServer):
    """Requests with no tools, such as for a title, don't use up the script."""

    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.script: list[Step] = []
        self.latest = ""
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        path, step = self.path.partition("?")[0], Step("{}")
        formats = {"completions": chat, "messages": messages, "responses": responses}
        encode = gemini if path.endswith("Content") else formats.get(path.rpartition("/")[2])
        if not encode or KEY not in str(self.headers):
            self.send_error(401 if encode else 404)
            return
        if json.loads(body).get("tools") and self.server.script:
            step, self.server.latest = self.server.script.pop(0), body
        is_whole = path.endswith(":generateContent")
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if is_whole else "text/event-stream")
        self.end_headers()
        for event in encode(step):
            name = f"event: {event['type']}\n" if "type" in event else ""
            text = json.dumps(event) if is_whole else f"{name}data: {json.dumps(event)}\n\n"
            self.wfile.write(text.encode())

    def log_message(self, *_: Any, **__: Any) -> None:
        pass


def check(name: str, programs: str, folder: Path) -> None:
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
    from support.world import World

    agent, mock = AGENTS[name], Mock()
    url = f"http://127.0.0.1:{mock.server_port}"

    with World(folder, SimpleNamespace(url=url)) as world:
        world.env = {k: v for k, v in world.env.items() if not k.startswith("OPEN")}
        world.env |= {key: value.replace("$url", url) for key, value in agent.env.items()}
        world.env |= {"PATH": f"{programs}:{world.env['PATH']}", "SHELL": "/bin/bash"}
        world.env |= {"AWS_EC2_METADATA_DISABLED": "true", "METADATA_SERVER_DETECTION": "none"}
        for path, text in agent.files.items():
            world.write(f"~/{path}", text.replace("$url", url))
        world.configure('[permissions]\ndeny = ["bash(mkdir:*)"]')
        world.commit_all()

        mock.script = [agent.shell("touch approved"), Step("The file is made.")]
        app = world.tui("--agent", name, "Make the zebra file.", size=(100, 40))
        app.see("touch approved", "rather than ours")
        assert not (world.project / "approved").exists(), "it ran before the approval"
        app.approve()
        app.see("The file is made.")
        app.see_no("esc to stop")
        assert (world.project / "approved").exists(), "it didn't run"

        mock.script = [agent.write(str(world.project / "note.txt")), Step("It is written.")]
        app.enter("Write a note.")
        app.see("+ stripes")
        app.approve()
        app.see("It is written.")
        app.see_no("esc to stop")
        assert world.read("note.txt") == "stripes\n"
        app.enter("/undo --yes")
        app.wait(lambda: not (world.project / "note.txt").exists())

        mock.script = [agent.shell("mkdir denied"), Step("So be it.")]
        app.enter("Make a folder.")
        app.see("The rule bash(mkdir:*) denies it.")
        app.see_no("esc to stop")
        assert not (world.project / "denied").exists(), "a deny rule didn't hold"

        mock.script = [Step("First the mane."), Step("The plan is carried out.")]
        app.enter("/plan Draw it.")
        app.see("First the mane.", "Go ahead with the plan above?")
        app.wait(lambda: app.style_of("1\xa0Approve")["bold"])  # now it takes keys
        app.press("1")
        app.see("The plan is carried out.")
        app.see_no("esc to stop")
        print(app.text.rstrip())
        app.close()

        world.end_worker()
        mock.script = [Step("I remember.")]
        done = world.run("--continue", "--print", "And now?")
        assert done.stdout.endswith("I remember.\n") and "is made" not in done.stdout, done
        assert "zebra" in mock.latest and RECAP not in mock.latest, "it didn't resume"

        world.run("--continue", "--print", "/fork")
        mock.script = [Step("Here too.")]
        done = world.run("--continue", "--print", "And here?")
        assert done.stdout.endswith("Here too.\n"), done
        assert "zebra" in mock.latest and RECAP in mock.latest, "the fork started blank"


def install(name: str) -> Path:
    agent = AGENTS[name]
    folder = CACHE / f"{name}-{agent.version}"
    if not (programs := folder / "node_modules" / agent.bin).exists():
        flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefix", str(folder))
        subprocess.run(["npm", "install", *flags, f"{agent.package}@{agent.version}"], check=True)
    return programs


def passes_in_isolation(name: str, node: Path) -> bool:
    user = ["--map-root-user"] * (os.getuid() != 0)
    command = [
        *("unshare", *user, "--net", "--pid", "--mount-proc", "--kill-child"),
        *("env", "-i", f"PATH={node.parent}:/usr/sbin:/usr/bin:/sbin:/bin", "LANG=C.UTF-8"),
        *("sh", "-c", 'ip link set lo up && "$@"', "sh"),
        *(sys.executable, __file__, INSIDE, name, str(install(name))),
    ]
    passed = subprocess.run(command, check=False).returncode == 0
    print(f"{name} {AGENTS[name].version}: {'passed' if passed else 'FAILED'}", flush=True)
    return passed


def main(arguments: list[str]) -> int | str:
    if arguments[:1] == [INSIDE]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            check(arguments[1], arguments[2], Path(folder))
        return 0
    if not (node := shutil.which("node")) or not set(arguments) <= AGENTS.keys():
        return f"This needs Node 24 on PATH, and takes names among: {', '.join(AGENTS)}."
    return [passes_in_isolation(name, Path(node)) for name in arguments or AGENTS].count(False)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
