import re

import anthropic
import pytest
from anthropic.types import RawMessageStreamEvent
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from pydantic import TypeAdapter

from openprogram.api import (
    CallBegun,
    CallPart,
    Finish,
    ModelError,
    ModelInfo,
    TextDelta,
    TextEnd,
    TextPart,
    ThinkingDelta,
    ThinkingPart,
    Usage,
)
from openprogram_anthropic import MESSAGES

START = {
    "type": "message_start",
    "message": {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": {
            "input_tokens": 3,
            "output_tokens": 1,
            "cache_read_input_tokens": 60,
            "cache_creation_input_tokens": 20,
        },
    },
}


@pytest.fixture
def dialect():
    return MESSAGES


def block(index, opening, *deltas):
    yield {"type": "content_block_start", "index": index, "content_block": opening}
    for delta in deltas:
        yield {"type": "content_block_delta", "index": index, "delta": delta}
    yield {"type": "content_block_stop", "index": index}


def call(index, call_id, *pieces):
    opening = {"type": "tool_use", "id": call_id, "name": "read", "input": {}}
    return block(index, opening, *({"type": "input_json_delta", "partial_json": p} for p in pieces))


def ending(reason="end_turn"):
    return [
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]


WHOLE_REPLY = [
    START,
    *block(
        0,
        {"type": "thinking", "thinking": "", "signature": ""},
        *({"type": "thinking_delta", "thinking": piece} for piece in "hm"),
        {"type": "signature_delta", "signature": "si:g"},
    ),
    *block(1, {"type": "redacted_thinking", "data": "sealed"}),
    *block(2, {"type": "text", "text": "Lét "}, {"type": "text_delta", "text": "me"}),
    *call(3, "toolu_p", '{"path"', ':"a"}'),
    *call(4, "toolu_q", ""),
    *ending("tool_use"),
]


def describe(server, *thinking):
    types = {kind: {"supported": kind in thinking} for kind in ("adaptive", "enabled")}
    limits = {"max_tokens": 64_000, "max_input_tokens": 200_000}
    model = {"id": "some-model", "capabilities": {"thinking": {"types": types}}, **limits}
    server.pages["/v1/models/some-model"] = 200, model


def test_a_stream_reads_and_goes_back_as_it_does_in_the_sdk(server, conversation, conforms):
    events = TypeAdapter(RawMessageStreamEvent)
    for scripted in WHOLE_REPLY:
        events.validate_python(scripted, strict=True, extra="forbid")
    thought, signed, redacted, text, text_end, _, first, begun, second, finish = server.ask(
        WHOLE_REPLY
    )
    our_version = server.headers["anthropic-version"]
    with (
        anthropic.Anthropic(base_url=server.url, api_key="k") as sdk,
        sdk.messages.stream(model="m", max_tokens=1, messages=[]) as stream,
    ):
        theirs = stream.get_final_message()
    assert our_version == server.headers["anthropic-version"]
    assert (thought, text_end, begun) == (ThinkingDelta("hm"), TextEnd(), CallBegun("read"))
    usage = theirs.usage
    cached = usage.cache_read_input_tokens, usage.cache_creation_input_tokens
    assert finish == Finish("stop", Usage(usage.input_tokens + sum(cached), 7, *cached))

    thinking = ThinkingPart(thought.text, signed.echo), ThinkingPart("", redacted.echo)
    server.ask([], conversation(*thinking, TextPart(text.text), first, second))
    assert conforms(server.body, MessageCreateParamsStreaming)
    replayed = server.body["messages"][1]["content"]
    assert replayed == [part.to_dict(exclude_none=True) for part in theirs.content]
    assert server.body["cache_control"] == server.body["system"][0]["cache_control"]
    assert (server.path, server.headers["x-api-key"]) == ("/v1/messages", "k")


@pytest.mark.parametrize(
    ("kinds", "chosen"),
    [(("adaptive", "enabled"), "adaptive"), (("enabled",), "enabled"), ((), None)],
)
def test_limits_and_thinking_come_from_the_models_api_once(server, conforms, kinds, chosen):
    describe(server, *kinds)
    server.ask([])
    assert server.ask(ending())[-1].context_window == 200_000
    assert conforms(server.body, MessageCreateParamsStreaming)
    assert server.body["max_tokens"] == 64_000
    assert server.body.get("thinking", {}).get("type") == chosen
    assert len(server.gets) == 1


@pytest.mark.parametrize(("status", "times_asked"), [(404, 1), (200, 1), (503, 2)])
def test_a_gateway_without_the_models_api(server, status, times_asked):
    server.pages["/v1/models/some-model"] = status, {"unexpected": True}
    server.ask([])
    assert server.ask(ending()) == [Finish("stop", Usage(output=7))]
    assert (server.body["max_tokens"], server.body.get("thinking")) == (8192, None)
    assert len(server.gets) == times_asked


def test_what_the_api_would_refuse_is_mended_or_left_out(server, conversation):
    foreign = [CallPart(call_id, "read", "{}") for call_id in ("read:0", "read.0")]
    server.ask([], conversation(ThinkingPart("unsigned"), TextPart("\n"), *foreign))
    _, reply, results = server.body["messages"]
    ids = [part["id"] for part in reply["content"]]
    assert ids == [part["tool_use_id"] for part in results["content"]]
    assert len({call_id for call_id in ids if re.fullmatch(r"[\w-]+", call_id)}) == 2


def test_thinking_whose_signature_is_void_is_dropped_for_good(server, conversation):
    server.refusals = ["messages.1.content.0: Invalid `signature` in `thinking` block"]
    old, new = ThinkingPart("old", "thinking:1"), ThinkingPart("new", "thinking:2")
    assert server.ask(ending(), conversation(old, TextPart("Hi")))
    server.ask(ending(), conversation(old, new, TextPart("Hi")))
    assert [b'"old"' in body for body in server.raw_bodies] == [True, False, False]
    assert b'"new"' in server.raw_bodies[-1]


@pytest.mark.parametrize(
    ("stop", "reason"),
    [
        ("end_turn", "stop"),
        ("stop_sequence", "stop"),
        ("max_tokens", "length"),
        ("model_context_window_exceeded", "length"),
        ("refusal", "refusal"),
    ],
)
def test_a_call_counts_only_if_the_reply_ends_well(server, stop, reason):
    _, *calls, finish = server.ask([START, *call(0, "p"), *ending(stop)])
    assert finish.reason == reason
    assert calls == ([CallPart("p", "read", "{}")] if reason == "stop" else [])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([{"type": "error", "error": {"type": "overloaded_error", "message": "m"}}], "transient"),
        ([{"type": "error", "error": {"type": "invalid_request_error"}}], "rejected"),
        (ending("schema_enforcement_failed"), "transient"),
        (ending("pause_turn"), "transient"),
    ],
)
def test_failures_inside_the_stream(server, script, cause):
    with pytest.raises(ModelError) as caught:
        server.ask([START, *script])
    assert caught.value.cause == cause


def test_unknown_events_are_passed_over_and_the_end_is_not_awaited(server):
    server.stays_open = True
    novelty = block(0, {"type": "novelty"}, {"type": "novelty_delta", "of": [1]})
    text = block(1, {"type": "text", "text": None}, {"type": "text_delta", "text": "Hi"})
    events = server.ask([{"type": "ping"}, *novelty, *text, *ending()])
    assert events == [TextDelta("Hi"), TextEnd(), Finish("stop", Usage(output=7))]
    assert server.hung_up.wait(30)


def test_a_stream_that_breaks_off_has_no_call_and_no_finish(server):
    assert server.ask([START, *call(0, "p", '{"pa')][:-1]) == [CallBegun("read")]


def test_models_are_listed_across_pages(server):
    first = {"data": [{"id": "a", "display_name": "A"}], "has_more": True, "last_id": "a"}
    second = {"data": [{"id": "b"}, {"id": "c", "lifecycle": "retired"}], "has_more": False}
    server.pages["/v1/models?limit=1000"] = 200, first
    server.pages["/v1/models?limit=1000&after_id=a"] = 200, second
    assert server.run(MESSAGES.models) == [ModelInfo("a", "A"), ModelInfo("b")]
