import asyncio
from pathlib import Path

import openai
import pytest
from openai.types.responses import ResponseStreamEvent
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from pydantic import TypeAdapter

from openprogram.api import (
    CallBegun,
    CallPart,
    Finish,
    ModelError,
    ProviderContext,
    TextDelta,
    TextEnd,
    TextPart,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingPart,
    Usage,
)
from openprogram_openai import RESPONSES, openprogram_providers

SUMMARY = [{"type": "summary_text", "text": text} for text in ("One", "Two")]
THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": SUMMARY, "encrypted_content": "sealed"}
TEXT = {"type": "output_text", "text": "Let me", "annotations": []}
MESSAGE = {
    "type": "message",
    "id": "msg_1",
    "role": "assistant",
    "status": "completed",
    "phase": "commentary",
    "content": [TEXT],
}
CALLS = [
    {"type": "function_call", "id": f"fc_{n}", "call_id": n, "name": "read", "arguments": '{"a":1}'}
    for n in "pq"
]
OUTPUT = [THOUGHT, MESSAGE, *CALLS]
USAGE = {
    "input_tokens": 9,
    "input_tokens_details": {"cached_tokens": 6, "cache_write_tokens": 2},
    "output_tokens": 4,
    "output_tokens_details": {"reasoning_tokens": 1},
    "total_tokens": 13,
}


@pytest.fixture
def dialect():
    return RESPONSES


def event(kind, **fields):
    return {"type": f"response.{kind}", "sequence_number": 0, **fields}


def response(kind, **fields):
    head = {"id": "r", "object": "response", "created_at": 1.0, "model": "m", "output": []}
    tools = {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    return event(kind, response=head | tools | fields)


def whole_reply():
    yield response("created")
    yield event("output_item.added", output_index=0, item=THOUGHT | {"summary": []})
    for index, part in enumerate(SUMMARY):
        place = {"item_id": "rs_1", "output_index": 0, "summary_index": index}
        yield event("reasoning_summary_part.added", part=part | {"text": ""}, **place)
        yield event("reasoning_summary_text.delta", delta=part["text"], **place)
    yield event("output_item.done", output_index=0, item=THOUGHT)
    yield event("output_item.added", output_index=1, item=MESSAGE | {"content": []})
    place = {"item_id": "msg_1", "output_index": 1, "content_index": 0}
    yield event("content_part.added", part=TEXT | {"text": ""}, **place)
    for text in ("Let ", "me"):
        yield event("output_text.delta", delta=text, logprobs=[], **place)
    yield event("output_item.done", output_index=1, item=MESSAGE)
    for index, call in enumerate(CALLS, 2):
        yield event("output_item.added", output_index=index, item=call | {"arguments": ""})
        place = {"item_id": call["id"], "output_index": index}
        yield event("function_call_arguments.delta", delta=call["arguments"], **place)
        yield event("output_item.done", output_index=index, item=call)
    yield response("completed", output=OUTPUT, usage=USAGE)


def test_a_stream_reads_as_it_does_in_the_sdk(server):
    script, events = list(whole_reply()), TypeAdapter(ResponseStreamEvent)
    for scripted in script:
        events.validate_python(scripted, strict=True, extra="forbid")
    ours = server.ask(script)
    with (
        openai.OpenAI(base_url=server.url, api_key="k") as sdk,
        sdk.responses.stream(model="m", input="") as stream,
    ):
        theirs = stream.get_final_response()
    (thought, _, *calls), usage = theirs.output, theirs.usage
    cache = usage.input_tokens_details
    counts = usage.input_tokens, usage.output_tokens, cache.cached_tokens, cache.cache_write_tokens
    assert ours[0] == ThinkingDelta("\n\n".join(part.text for part in thought.summary))
    assert ours[2] == TextDelta(theirs.output_text)
    assert ours[4:-1:2] == [CallBegun(call.name) for call in calls]
    assert [(part.id, part.name, part.arguments) for part in ours[5::2]] == [
        (call.call_id, call.name, call.arguments) for call in calls
    ]
    assert ours[-1] == Finish("stop", Usage(*counts))


def test_a_reply_goes_back_as_it_came_in_a_body_that_the_sdk_allows(server, conversation, conforms):
    thought, thought_end, text, text_end, _, first, _, second, _ = server.ask(list(whole_reply()))
    reply = ThinkingPart(thought.text, thought_end.echo), TextPart(text.text, text_end.echo)
    server.ask([], conversation(*reply, first, second, then=[TextPart("Go on")]))
    body = server.body
    assert conforms(body, ResponseCreateParamsStreaming)
    assert body["input"][1:5] == OUTPUT
    assert [item.get("call_id") for item in body["input"][5:]] == ["p", "q", None]
    assert (body["store"], body["prompt_cache_key"]) == (False, "s1")
    assert body["tools"][0]["strict"] is False
    assert body["include"] == ["reasoning.encrypted_content"]


def test_echoes_of_the_chat_dialect_are_left_out(server, conversation, conforms):
    signed = CallPart("p", "read", "{}", '{"extra_content":{}}')
    server.ask([], conversation(ThinkingPart("hm", "reasoning"), signed))
    assert conforms(server.body, ResponseCreateParamsStreaming)


def test_interrupted_reasoning_and_foreign_parts(server, conversation, conforms):
    orphan = ThinkingPart("hm", '{"id":"rs_1","summary":[],"encrypted_content":"sealed"}')
    server.ask([], conversation(orphan, TextPart("Le"), CallPart("x" * 200, "read", "{}")))
    assert conforms(server.body, ResponseCreateParamsStreaming)
    _, text, call, result = server.body["input"]
    assert text == {"role": "assistant", "content": "Le"}
    assert call["call_id"] == result["call_id"]
    assert len(call["call_id"]) <= 64


@pytest.mark.parametrize(
    ("model", "reasons"),
    [("gpt-6.2-sol", True), ("o3", True), ("gpt-4.1", False), ("gpt-5-chat-latest", False)],
)
def test_only_models_that_reason_are_asked_for_summaries(server, conversation, model, reasons):
    server.ask([], conversation(model=model))
    assert ("reasoning" in server.body) == reasons


def test_an_unverified_organization_goes_without_summaries(server):
    server.refusals = ["Your organization must be verified to generate reasoning summaries."]
    assert server.ask([response("completed")]) == server.ask([response("completed")]) == [Finish()]
    assert [b'"summary"' in body for body in server.raw_bodies] == [True, False, False]


@pytest.mark.parametrize(
    ("why", "reason"), [("max_output_tokens", "length"), ("content_filter", "refusal")]
)
def test_an_incomplete_response_drops_its_unfinished_call(server, why, reason):
    cut = event("output_item.done", item=CALLS[0] | {"status": "incomplete"})
    ending = response("incomplete", incomplete_details={"reason": why})
    assert server.ask([cut, ending]) == [Finish(reason)]


def test_a_refusal(server):
    script = [event("refusal.delta", delta="No"), response("completed")]
    assert server.ask(script) == [TextDelta("No"), Finish("refusal")]


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (response("failed", error={"code": "server_error", "message": "why"}), "transient"),
        (response("failed", error={"code": "invalid_prompt", "message": "why"}), "rejected"),
        ({"type": "error", "code": "rate_limit_exceeded", "message": "why"}, "transient"),
        ({"type": "error", "error": {"code": "insufficient_quota", "message": "why"}}, "rejected"),
    ],
)
def test_failures_inside_the_stream(server, failure, cause):
    with pytest.raises(ModelError, match="why") as caught:
        server.ask([failure])
    assert caught.value.cause == cause


def test_a_garbled_event_is_not_mistaken_for_an_unknown_one(server):
    with pytest.raises(ModelError, match="garbled"):
        server.ask([event("output_text.delta", delta=7)])


def test_unknown_events_and_nulls_are_passed_over_and_the_end_is_not_awaited(server):
    server.stays_open = True
    script = [
        event("novelty", delta={"of": "any shape"}),
        event("output_text.delta", delta=None),
        event("output_item.done", item={"type": "reasoning", "summary": None}),
        event("output_item.done", item={"type": "message", "phase": None}),
        response("completed", usage=None),
    ]
    assert server.ask(script) == [ThinkingEnd(""), TextEnd(), Finish()]
    assert server.hung_up.wait(30)


def test_a_stream_that_breaks_off_has_no_finish(server):
    assert isinstance(server.ask(list(whole_reply())[:-1])[-1], CallPart)


def test_models_that_chat_are_listed_newest_first(server):
    names = ["o3", "whisper-1", "gpt-image-2", "text-embedding-3-small", "gpt-6.2-sol"]
    server.pages["/models"] = 200, {"data": [{"id": n, "created": t} for t, n in enumerate(names)]}
    assert [model.name for model in server.run(RESPONSES.models)] == ["gpt-6.2-sol", "o3"]


def test_another_base_url_speaks_chat():
    def dialect_with(**environment):
        context = ProviderContext(environment, Path(), Path(), http=None)
        return asyncio.run(openprogram_providers()[0].endpoint("m", context)).dialect

    assert dialect_with() == "responses"
    assert dialect_with(OPENAI_BASE_URL="http://127.0.0.1:1/v1") == "chat"
