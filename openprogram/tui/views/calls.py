"""The session's latest calls of one kind, including those in pages that aren't loaded."""

import contextlib

import msgspec

from openprogram.client.store import Client
from openprogram.errors import UserError
from openprogram.ink import use_effect, use_state, use_store
from openprogram.protocol.items import ToolCall, ToolKind
from openprogram.protocol.requests import ListCalls


def use_calls(client: Client, kind: ToolKind) -> list[ToolCall]:
    transcript = client.transcript
    session, _ = use_store(client, lambda: (client.state.id, transcript.calls_revision))
    (fetched_for, fetched), set_fetched = use_state(("", list[ToolCall]()))

    async def fetch() -> None:
        with contextlib.suppress(UserError):
            set_fetched(
                (session, msgspec.convert(await client.request(ListCalls(kind)), list[ToolCall]))
            )

    use_effect(lambda: fetch() if transcript.has_older else None, [session, transcript.first])
    calls = {call.id: call for call in fetched if fetched_for == session}
    calls |= {id: call for id, call in transcript.calls.items() if call.kind == kind}
    return [calls[id] for id in sorted(calls)]
