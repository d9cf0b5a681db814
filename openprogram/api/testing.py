"""Trying a plugin against a real worker, in this process, with a scripted model."""

import asyncio
import json
import os
import secrets
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, Self

import msgspec

from openprogram import api
from openprogram.protocol import events, requests
from openprogram.protocol.items import Notice, ToolCall
from openprogram.protocol.state import SessionState
from openprogram.protocol.transcript import Transcript
from openprogram.worker.hub import Hub
from openprogram.worker.peer import Peer

_PATIENCE = 30


class Harness:
    """Use it in a `with`. `plugin` is a module, if it isn't installed; `folder` is an empty one.

    Approvals are given. `answers` are for the questions that come, in order.
    """

    def __init__(self, folder: Path, plugin: ModuleType | None = None, config: str = "") -> None:
        self.cwd, self.home = folder.resolve() / "project", folder.resolve() / "state"
        self.answers: list[str | None] = []
        self.requests: list[api.ModelRequest] = []
        self.transcript = Transcript(SessionState("", ""))
        self._calls: list[api.CallPart] = []
        self._plugin = plugin
        self._runner = asyncio.Runner()
        self._inbox: asyncio.Queue[events.Event] = asyncio.Queue()
        for each in (self.cwd, self.home):
            each.mkdir(parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(config, encoding="utf-8")

    def __enter__(self) -> Self:
        self._runner.run(self._open())
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.run(self._hub.close())
        self._runner.close()

    def send(self, text: str) -> str:
        """Submit a command or a message, and return what was shown. A refusal is a `UserError`."""
        before = len(self.transcript.order)
        self._runner.run(self._ask(requests.Submit(secrets.token_hex(8), text)))
        items = (self.transcript.items[id] for id in self.transcript.order[before:])
        return "\n".join(item.text for item in items if isinstance(item, Notice))

    def call(self, tool: str, /, **arguments: Any) -> ToolCall:
        """Have the model call a tool, and return the call as it ended."""
        self._calls.append(part := api.CallPart(secrets.token_hex(8), tool, json.dumps(arguments)))
        self.send(f"Call {tool}.")
        return next(call for call in self.transcript.calls.values() if call.call_id == part.id)

    def commands(self) -> list[events.CommandInfo]:
        catalog = self._runner.run(self._ask(requests.ListCommands(wait=True)))
        return msgspec.convert(catalog, events.Catalog).commands

    def expand(self, line: str) -> str:
        return str(self._runner.run(self._ask(requests.Expand(line))))

    def query(self, line: str) -> Any:
        """What a handler returns, as a view would get it."""
        return self._runner.run(self._ask(requests.Query(line)))

    async def _open(self) -> None:
        extra = {"scripted": _Script(self.requests, self._calls)}
        self._hub = Hub(self.home, extra | ({"tested": self._plugin} if self._plugin else {}))
        self._peer = Peer(self._hub, self._inbox.put_nowait)
        await self._ask(requests.Open(str(self.cwd), dict(os.environ), model="scripted/model"))

    async def _ask(self, request: requests.Request) -> Any:
        self._post(msgspec.structs.replace(request, id=1))
        done = None
        async with asyncio.timeout(_PATIENCE):
            while not done or self.transcript.state.busy or not self._inbox.empty():
                match event := await self._inbox.get():
                    case events.Failed(1, message):
                        raise api.UserError(message)
                    case events.Done(1):
                        done = event
                    case events.Question():
                        assert self.answers, f"`answers` has none for “{event.title}”"
                        self._post(requests.Answer(event.id, self.answers.pop(0)))
                    case events.ItemChanged(ToolCall(status="waiting") as call):
                        self.transcript.apply(event)
                        answer = self.answers.pop(0) if call.question else ""
                        self._post(requests.Decide(call.id, True, answer or ""))
                    case _ if isinstance(event, events.SessionEvent):
                        self.transcript.apply(event)
        return msgspec.to_builtins(done.result)

    def _post(self, request: requests.Request) -> None:
        self._peer.receive(msgspec.json.encode(request))


class _Script:
    """A plugin with one provider, and also its dialect."""

    name = "scripted"

    def __init__(self, seen: list[api.ModelRequest], calls: list[api.CallPart]) -> None:
        self._seen, self._calls = seen, calls

    @api.hookimpl
    def openprogram_providers(self) -> Sequence[api.Provider]:
        return [api.Provider(self.name, "Scripted", dialect=self.name, kind="scripted")]

    @api.hookimpl
    def openprogram_dialects(self) -> Sequence[api.Dialect]:
        return [self]

    async def stream(
        self, endpoint: api.Endpoint, request: api.ModelRequest
    ) -> AsyncGenerator[api.ModelEvent, None]:
        self._seen.append(request)
        yield self._calls.pop(0) if self._calls else api.TextDelta("Done.")
        yield api.Finish()

    async def models(self, endpoint: api.Endpoint) -> list[api.ModelInfo]:
        return [api.ModelInfo("model")]
