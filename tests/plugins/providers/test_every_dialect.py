import asyncio
import subprocess
import sys

import msgspec
import pytest

from openprogram.api import CallPart, ModelError, TextDelta, TextPart
from openprogram_anthropic import MESSAGES
from openprogram_chat import CHAT
from openprogram_openai import RESPONSES

HELLO = {
    "chat": {"choices": [{"delta": {"content": "Hi"}}]},
    "responses": {"type": "response.output_text.delta", "delta": "Hi"},
    "messages": {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Hi"}},
}


@pytest.fixture(params=[CHAT, RESPONSES, MESSAGES])
def dialect(request):
    return request.param


def test_a_longer_history_begins_with_the_same_bytes(server, conversation):
    longer = conversation(TextPart("Hi"), CallPart("odd:id", "read", "{}"))
    for request in (conversation(), longer, longer):
        server.ask([], request)
    assert server.raw_bodies[1] == server.raw_bodies[2]
    before, after = (
        msgspec.json.decode(body, type=dict[str, msgspec.Raw]) for body in server.raw_bodies[:2]
    )
    history = "input" if "input" in before else "messages"
    assert bytes(after.pop(history)).startswith(bytes(before.pop(history)).removesuffix(b"]"))
    assert before == after


def test_a_long_reply_arrives_whole_in_few_deltas(server, dialect):
    events = server.ask([HELLO[dialect.name]] * 17_000)
    assert "".join(event.text for event in events) == "Hi" * 17_000
    assert len(events) < 1000


def test_closing_the_stream_hangs_up(server, dialect):
    server.events, server.stays_open = [HELLO[dialect.name]], True

    async def leave_early(endpoint):
        stream = dialect.stream(endpoint, server.request)
        assert await anext(stream) == TextDelta("Hi")
        await stream.aclose()
        return await asyncio.to_thread(server.hung_up.wait, 30)

    assert server.run(leave_early)


def test_a_refused_request_is_not_sent_again(server):
    server.refusals = ["too long"]
    with pytest.raises(ModelError, match="too long"):
        server.ask([])
    assert len(server.raw_bodies) == 1


def test_a_reply_that_has_begun_is_not_asked_for_again(server, dialect):
    failure = {"type": "invalid_request_error", "code": "bad", "message": "bad effort"}
    events = [HELLO[dialect.name], {"type": "error", "error": failure}]
    events.insert(1, {"type": "padding", "text": "x" * 2_000_000})  # so that it is read later
    with pytest.raises(ModelError, match="bad effort"):
        server.ask(events, msgspec.structs.replace(server.request, effort="high"))
    assert len(server.raw_bodies) == 1


@pytest.mark.parametrize("url", ["http://[::1", "127.0.0.1:1", "http://127.0.0.1:99999"])
def test_a_malformed_address_is_reported(server, dialect, url):
    server.url = url
    for attempt in (lambda: server.ask([]), lambda: server.run(dialect.models)):
        with pytest.raises(ModelError, match="not an http"):
            attempt()


def test_a_listing_that_is_none_is_reported(server, dialect):
    server.pages = dict.fromkeys(["/models", "/v1/models?limit=1000"], (200, {"hello": 1}))
    with pytest.raises(ModelError, match="list of models"):
        server.run(dialect.models)


def test_loading_the_plugins_imports_nothing_else():
    plugins = [f"openprogram_{name}" for name in ("anthropic", "chat", "local", "openai")]
    script = (
        "import sys, openprogram.api; before = set(sys.modules)\n"
        f"import {', '.join(plugins)}; print(*sorted(set(sys.modules) - before))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == plugins
