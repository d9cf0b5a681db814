import json
from urllib.parse import urlsplit

import openai
import pytest
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

from openprogram.api import (
    CallBegun,
    CallPart,
    Finish,
    Message,
    ModelError,
    ModelInfo,
    ModelRequest,
    TextDelta,
    TextPart,
    ThinkingDelta,
    ThinkingEnd,
    ThinkingPart,
    Usage,
)
from openprogram.registry.conversation import merged
from openprogram_chat import CHAT, openprogram_providers
from openprogram_chat.request import request_body

DONE = "[DONE]"
A, B = '{"path":"a"}', '{"path":"b"}'


@pytest.fixture
def dialect():
    return CHAT


def chunk(finish=None, **delta):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    head = {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return head | {"choices": choices}


def call(name=None, arguments=None, **fields):
    return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


def calls_in(events):
    return [event for event in events if isinstance(event, CallPart)]


def test_the_body_is_what_the_sdk_allows(server, conversation, conforms):
    reply = (
        ThinkingPart("hm"),
        TextPart("On it"),
        CallPart("p", "read", A),
        CallPart("q", "read", B),
    )
    server.ask([DONE], conversation(*reply, then=[TextPart("Stop"), TextPart("Go on")]))
    body = server.body
    assert conforms(body, CompletionCreateParamsStreaming)
    roles = [message["role"] for message in body["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "tool", "assistant", "user"]
    assert body["messages"][1]["content"][1]["image_url"]["url"] == "data:image/png;base64,aGk="
    assert body["messages"][-1]["content"] == "Stop\n\nGo on"
    assert (server.path, server.headers["Authorization"]) == ("/chat/completions", "Bearer k")


@pytest.mark.parametrize(
    "message",
    [
        {"role": "user", "content": "hi", "unknown": 1},
        {"role": "user", "content": [{"type": "text", "text": 7}]},
        {"role": "tool", "content": "no id"},
    ],
)
def test_the_validator_rejects_a_bad_body(conforms, message):
    good = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]}
    assert conforms(good, CompletionCreateParamsStreaming)
    assert not conforms(good | {"messages": [message]}, CompletionCreateParamsStreaming)


def test_a_stream_reads_as_it_does_in_the_sdk(server):
    counts = {"prompt_tokens": 9, "completion_tokens": 4, "total_tokens": 13}
    script = [
        chunk(role="assistant", content="Lét "),
        chunk(content="me"),
        call("read", '{"path"', index=0, id="p", type="function"),
        call("read", "", index=1, id="q", type="function"),
        call(None, ':"a"}', index=0),
        call(None, B, index=1),
        chunk("tool_calls"),
        chunk()
        | {"choices": [], "usage": counts | {"prompt_tokens_details": {"cached_tokens": 6}}},
    ]
    for event in script:
        ChatCompletionChunk.model_validate(event, strict=True, extra="forbid")
    ours = server.ask([*script, DONE])
    with (
        openai.OpenAI(base_url=server.url, api_key="k") as sdk,
        sdk.chat.completions.stream(model="m", messages=[]) as stream,
    ):
        theirs = stream.get_final_completion()
    message, usage = theirs.choices[0].message, theirs.usage
    cached = usage.prompt_tokens_details.cached_tokens
    assert ours == [
        TextDelta(message.content),
        *(CallBegun(c.function.name) for c in message.tool_calls),
        *(CallPart(c.id, c.function.name, c.function.arguments) for c in message.tool_calls),
        Finish("stop", Usage(usage.prompt_tokens, usage.completion_tokens, cached)),
    ]


ODD_CALLS = {
    "two ids at one index": (
        [call("read", A, index=0, id="p"), call("read", B, index=0, id="q")],
        [A, B],
    ),
    "no index or id": ([call("read", A[:4]), call(None, A[4:]), call("read", B)], [A, B]),
    "one index and no id": ([call("read", A, index=0), call("read", B, index=0)], [A, B]),
    "one id for both": (
        [call("read", A, index=0, id="p"), call("read", B, index=1, id="p")],
        [A, B],
    ),
    "a repeated name": ([call("read", part, index=0, id="p") for part in (A[:4], A[4:], "")], [A]),
    "object arguments": ([call("read", {"path": "a"}, index=0, id="p")], [A]),
    "no arguments": ([call("read"), call("read", "")], ["{}", "{}"]),
}


@pytest.mark.parametrize("reason", ["tool_calls", "stop"])
@pytest.mark.parametrize("shape", ODD_CALLS)
def test_odd_calls_come_out_distinct_and_valid(server, shape, reason):
    script, arguments = ODD_CALLS[shape]
    events = server.ask([*script, chunk(reason), DONE])
    calls = calls_in(events)
    assert [(part.name, part.arguments) for part in calls] == [("read", a) for a in arguments]
    assert len({part.id for part in calls if part.id}) == len(calls)
    assert events[-1] == Finish()


def test_an_id_from_an_earlier_turn_is_replaced(server, conversation):
    earlier = conversation(CallPart("call_0", "read", A))
    [part] = calls_in(server.ask([call("read", B, index=0, id="call_0"), DONE], earlier))
    assert part.id != "call_0"


WRITTEN = json.dumps({"name": "read", "arguments": {"path": "a"}})


@pytest.mark.parametrize(
    "text",
    [
        WRITTEN,
        f"```json\n{WRITTEN}\n```",
        f"<tool_call>{WRITTEN}</tool_call>",
        f"[TOOL_CALLS][{WRITTEN}]",
        "<function=read><parameter=path>a</parameter></function>",
    ],
)
def test_a_call_written_as_text_is_reported(server, text):
    with pytest.raises(ModelError, match="read as text") as caught:
        server.ask([chunk("stop", content=text), DONE])
    assert caught.value.cause == "transient"


@pytest.mark.parametrize("text", [f"Like so: {WRITTEN}", WRITTEN.replace("read", "other")])
def test_text_that_only_resembles_a_call_stays_text(server, text):
    assert server.ask([chunk("stop", content=text), DONE]) == [TextDelta(text), Finish()]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        (chunk("tool_calls"), "transient"),
        (chunk("error"), "transient"),
        (call(None, A, index=0), "transient"),
        ('{"choices": [', "transient"),
        ({"error": "the runner died"}, "transient"),
        ({"error": {"code": 502, "message": "upstream"}}, "transient"),
        ({"error": {"code": 400, "message": "too long"}}, "rejected"),
    ],
)
def test_failures_inside_the_stream(server, event, cause):
    with pytest.raises(ModelError) as caught:
        server.ask([chunk(content="Hi"), event, DONE])
    assert caught.value.cause == cause


def test_a_stream_that_breaks_off_has_no_call_and_no_finish(server):
    assert server.ask([call("read", A[:5], index=0, id="p")]) == [CallBegun("read")]


def test_a_call_cut_by_the_length_limit_is_dropped(server):
    events = server.ask([call("read", "", index=0, id="p"), chunk("length"), DONE])
    assert events == [CallBegun("read"), Finish("length")]


def test_a_refusal(server):
    assert server.ask([chunk("stop", refusal="No"), DONE]) == [TextDelta("No"), Finish("refusal")]


def test_nulls_and_keep_alives_are_passed_over(server):
    nulls = chunk(content=None, tool_calls=None, reasoning=None) | {"usage": None, "error": None}
    assert server.ask([nulls, "ping", {"choices": None}, DONE]) == [Finish()]


def test_done_ends_the_reply_though_the_socket_stays_open(server):
    server.stays_open = True
    assert server.ask([chunk(content="Hi"), DONE]) == [TextDelta("Hi"), Finish()]
    assert server.hung_up.wait(30)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_reasoning_goes_back_the_way_it_came(server, conversation, field):
    events = server.ask([chunk(**{field: "h"}), chunk(**{field: "m"}), chunk(content="Hi"), DONE])
    assert events == [ThinkingDelta("hm"), ThinkingEnd(field), TextDelta("Hi"), Finish()]
    server.ask([DONE], conversation(ThinkingPart("hm", field), TextPart("Hi")))
    assert server.body["messages"][2] == {"role": "assistant", "content": "Hi", field: "hm"}


def test_signed_reasoning_goes_back_whole(server, conversation):
    detail = {"type": "reasoning.text", "index": 0}
    pieces = [detail | {"text": "h"}, detail | {"text": "m"}, detail | {"signature": "sig"}]
    end, _ = server.ask([*(chunk(reasoning_details=[piece]) for piece in pieces), DONE])
    server.ask([DONE], conversation(TextPart("Hi"), ThinkingPart("", end.echo)))
    whole = detail | {"text": "hm", "signature": "sig"}
    assert server.body["messages"][2]["reasoning_details"] == [whole]


@pytest.mark.parametrize("size", [1, 3, 100])
def test_thinking_between_tags(server, size):
    def ask(text):
        pieces = (chunk(content=text[at : at + size]) for at in range(0, len(text), size))
        return list(merged(server.ask([*pieces, DONE])))

    thought = [ThinkingDelta("a<b"), ThinkingEnd("")]
    assert ask("\n<think>a<b</think>\n\nHi") == [*thought, TextDelta("Hi"), Finish()]
    for text in ("<th> and <think>x</think>", "<"):
        assert ask(text) == [TextDelta(text), Finish()]


def test_thinking_inside_content(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    events = server.ask([chunk(content=[thought, {"type": "text", "text": "Hi"}]), DONE])
    assert events == [ThinkingDelta("hm"), ThinkingEnd(""), TextDelta("Hi"), Finish()]


def test_a_thought_signature_goes_back_on_its_call(server, conversation):
    signed = {"google": {"thought_signature": "sig"}}
    [part] = calls_in(server.ask([call("read", A, id="p", extra_content=signed), DONE]))
    server.ask([DONE], conversation(part))
    assert server.body["messages"][2]["tool_calls"][0]["extra_content"] == signed


def test_an_echo_of_the_responses_dialect_is_left_out(server, conversation):
    server.ask([DONE], conversation(CallPart("p", "read", A, '{"id":"fc_1"}')))
    assert b"fc_1" not in server.raw_bodies[0]


def test_another_models_calls_are_made_acceptable(conversation):
    providers = {provider.name: provider for provider in openprogram_providers()}

    def sent_to(name):
        request = conversation(CallPart("toolu_01", "read", A), model=providers[name].default_model)
        return request_body(request, urlsplit(providers[name].base_url).hostname)["messages"][2:]

    assert sent_to("gemini")[0]["tool_calls"][0]["extra_content"]["google"]["thought_signature"]
    assert sent_to("deepseek")[0]["reasoning_content"] == ""
    reply, result = sent_to("mistral")
    assert reply["tool_calls"][0]["id"] == result["tool_call_id"]
    assert len(result["tool_call_id"]) == 9


def test_a_server_that_refuses_stream_options_is_asked_once(server):
    server.refusals = ["Extra inputs are not permitted: stream_options"]
    assert server.ask([DONE]) == server.ask([DONE]) == [Finish()]
    assert [b"stream_options" in body for body in server.raw_bodies] == [True, False, False]


def test_models(server):
    listed = [{"id": "models/gem", "owned_by": "google"}, {"id": "a/b", "context_length": 8192}]
    server.pages["/models"] = 200, {"data": listed}
    assert server.run(CHAT.models) == [ModelInfo("gem"), ModelInfo("a/b", "8,192 tokens")]


@pytest.mark.parametrize("given", ["http://box:1", "http://box:1/", "http://box:1/v1/"])
def test_a_servers_address_may_leave_out_v1(given):
    [ollama] = [provider for provider in openprogram_providers() if provider.name == "ollama"]
    assert ollama.url({"OLLAMA_BASE_URL": given}) == "http://box:1/v1"


def test_claude_through_openrouter_is_asked_to_cache():
    def marks(model):
        request = ModelRequest(model, "system", [Message("user", [TextPart("hi")])])
        return json.dumps(request_body(request, "openrouter.ai")).count("cache_control")

    assert (marks("anthropic/claude"), marks("qwen/qwen3")) == (2, 0)
