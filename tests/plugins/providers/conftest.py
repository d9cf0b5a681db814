"""A scripted model server, a conversation with every kind of part, and a strict validator."""

import asyncio
import json
import threading
import types
import typing
from collections.abc import Iterable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import typing_extensions

from openprogram.agent.http import SessionHttp, open_pool
from openprogram.api import (
    CallPart,
    Endpoint,
    ImagePart,
    Message,
    ModelRequest,
    ResultPart,
    TextPart,
    ToolSpec,
)
from openprogram.registry import dialects
from openprogram_anthropic import client as anthropic_client


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.gets.append(self.path)
        self.answer(*self.server.pages.get(self.path, (404, {"error": "no such page"})))

    def do_POST(self):
        server = self.server
        server.path, server.headers = self.path, self.headers
        server.raw_bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        if server.refusals:
            return self.answer(server.refusal_status, {"error": {"message": server.refusals.pop()}})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(map(server_sent, server.events)).encode())
        if server.stays_open:
            self.rfile.read(1)
            server.hung_up.set()
        return None

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class ModelServer(ThreadingHTTPServer):
    def __init__(self, dialect, request):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.dialect, self.request = dialect, request
        self.events, self.refusals, self.pages = [], [], {}
        self.raw_bodies, self.gets = [], []
        self.refusal_status = 400
        self.stays_open, self.hung_up = False, threading.Event()

    @property
    def body(self):
        return json.loads(self.raw_bodies[-1])

    def run(self, use):
        async def main():
            async with open_pool() as pool:
                return await use(Endpoint(self.dialect.name, self.url, SessionHttp(pool, {}), "k"))

        return asyncio.run(main())

    def ask(self, events, request=None):
        """What the dialect makes of `events`."""

        async def collect(endpoint):
            return [event async for event in self.dialect.stream(endpoint, request or self.request)]

        self.events = events
        return self.run(collect)


@pytest.fixture(autouse=True)
def nothing_remembered(monkeypatch):
    """A later server may get an earlier one's port."""
    monkeypatch.setattr(dialects, "_accepted", {})
    monkeypatch.setattr(anthropic_client, "_descriptions", {})
    monkeypatch.setattr(anthropic_client, "_void_echoes", set())


@pytest.fixture
def server(dialect, conversation):
    with ModelServer(dialect, conversation()) as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def conversation():
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    question = Message("user", [TextPart("What is this?"), ImagePart("image/png", "aGk=")])

    def build(*reply, then=(), model="some-model"):
        """A question. With `reply`, the model's answer too, its calls' results, and `then`."""
        results = [ResultPart(part.id, "text") for part in reply if isinstance(part, CallPart)]
        rest = [Message("assistant", list(reply)), Message("user", [*results, *then])]
        messages = [question, *rest] if reply else [question]
        return ModelRequest(model, "Be brief.", messages, [ToolSpec("read", "Read", schema)], "s1")

    return build


@pytest.fixture
def conforms():
    return conforms_to


def conforms_to(value, hint):
    """Unlike pydantic, this refuses unknown keys, coerces nothing and looks inside iterables."""
    origin, inner = typing.get_origin(hint), typing.get_args(hint)
    if hint in (object, typing.Any):
        return True
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return conforms_to(value, inner[0])
    if origin in (typing.Union, types.UnionType):
        return any(conforms_to(value, option) for option in inner)
    if origin is typing.Literal:
        return any(value == option and type(value) is type(option) for option in inner)
    if typing_extensions.is_typeddict(hint):
        fields = typing_extensions.get_type_hints(hint, include_extras=True)
        required = {name for name in fields if typing.get_origin(fields[name]) is typing.Required}
        return (
            isinstance(value, dict)
            and required <= value.keys() <= fields.keys()
            and all(conforms_to(value[name], fields[name]) for name in value)
        )
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(conforms_to(v, inner[1]) for v in value.values())
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(conforms_to(item, inner[0]) for item in value)
    return type(value) is hint
