import asyncio
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from openprogram.agent.http import SessionHttp, open_pool
from openprogram.api import (
    Endpoint,
    Message,
    ModelError,
    ModelRequest,
    TextPart,
    ToolSpec,
    UserError,
)
from openprogram_chat import CHAT
from openprogram_local import runner
from support.smol import CONTEXT_WINDOW, llama_server, smol_gguf


class Repeatable(SessionHttp):
    def stream(self, url, headers, body):
        return super().stream(url, headers, body | {"temperature": 0})


@pytest.fixture
def smol():
    return str(smol_gguf())


@pytest.fixture
def run(context, monkeypatch):
    monkeypatch.setattr(runner, "shared", runner.Runner())

    async def main(scenario):
        async with open_pool() as pool:
            try:
                return await scenario(replace(context, http=Repeatable(pool, {})))
            finally:
                await runner.shared.stop()

    return lambda scenario: asyncio.run(main(scenario))


def servers(parent=None):
    children = psutil.Process(parent).children()
    running = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in running if "openprogram_local.programs.serve" in child.cmdline()]


def test_the_real_model_answers_with_tools_on_offer(local, run, smol):
    tool = ToolSpec("read", "Read a file", {"type": "object", "properties": {}})
    question = Message("user", [TextPart("What is the capital of France?")])

    async def scenario(context):
        await local.prepare(smol, context, user=None)
        endpoint = await local.endpoint(smol, context)
        with pytest.raises(ModelError, match="401"):
            await anext(CHAT.stream(replace(endpoint, key=""), request))
        assert endpoint.key not in " ".join(servers()[0].cmdline())
        return [event async for event in CHAT.stream(endpoint, request)]

    request = ModelRequest(smol, "Answer in one sentence.", [question], [tool])
    *deltas, finish = run(scenario)
    assert "Paris" in "".join(delta.text for delta in deltas)
    assert (finish.reason, finish.context_window) == ("stop", CONTEXT_WINDOW)
    assert finish.usage.input > 0 < finish.usage.output


def test_the_server_for_other_tests_wants_no_key(run):
    with llama_server(smol_gguf()) as url:
        [model] = run(lambda context: CHAT.models(Endpoint("chat", url, context.http)))
    assert "SmolLM2" in model.name


def test_one_server_is_shared_restarted_and_replaced(local, run, smol):
    async def scenario(context):
        first, second = await asyncio.gather(*(local.endpoint(smol, context) for _ in range(2)))
        assert first == second
        [server] = servers()
        server.kill()
        server.wait()
        assert (await local.endpoint(smol, context)).key != first.key

        small = await replace(local, context_window=1024).endpoint(smol, context)
        assert len(servers()) == 1
        key = {"Authorization": f"Bearer {small.key}"}
        props = await context.http.get(small.url.replace("/v1", "/props"), key)
        assert props["default_generation_settings"]["n_ctx"] == small.context_window == 1024

    run(scenario)


def test_a_cancel_during_loading_leaves_the_next_caller_served(local, run, smol):
    async def scenario(context):
        leaver, stayer = (asyncio.create_task(local.endpoint(smol, context)) for _ in range(2))
        while not (loading := servers()):
            await asyncio.sleep(0)
        leaver.cancel()
        assert await CHAT.models(await stayer)
        assert leaver.cancelled()
        assert not loading[0].is_running()

    run(scenario)


def test_a_damaged_model_points_to_the_log(local, run, context):
    (context.cwd / "bad.gguf").write_bytes(b"GGUF" + b"\xff" * 64)
    with pytest.raises(UserError, match=r"couldn't load bad\.gguf.*local-model\.log"):
        run(lambda context: local.endpoint("bad.gguf", context))
    assert "bad.gguf" in (context.state_folder / "logs" / "local-model.log").read_text()


WORKER = """
import asyncio, os, pathlib, sys
from openprogram.api import ProviderContext
from openprogram_local import openprogram_providers
context = ProviderContext(os.environ, pathlib.Path(), pathlib.Path(sys.argv[2]), None)
asyncio.run(openprogram_providers()[0].endpoint(sys.argv[1], context))
print({"xllamacpp", "huggingface_hub"} & set(sys.modules), flush=True)
input()
"""


def test_the_server_dies_with_a_worker_that_never_imported_it(context, smol):
    command = [sys.executable, "-c", WORKER, smol, context.state_folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        assert worker.stdout.readline() == b"set()\n"
        [server] = servers(worker.pid)
        worker.kill()
    while not has_ended(server):
        psutil.wait_procs([server], timeout=0.05)


def has_ended(process):
    """An orphan stays a zombie where no init collects it, as in many containers."""
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
