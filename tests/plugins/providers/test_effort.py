import json

import pytest
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from msgspec.structs import replace
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from openprogram.api import ModelError
from openprogram_anthropic import MESSAGES
from openprogram_chat import CHAT
from openprogram_openai import RESPONSES

BODIES = {
    "chat": CompletionCreateParamsStreaming,
    "responses": ResponseCreateParamsStreaming,
    "messages": MessageCreateParamsStreaming,
}
ADAPTIVE = {"type": "adaptive", "display": "summarized"}


@pytest.fixture(params=[CHAT, RESPONSES, MESSAGES])
def dialect(request):
    return request.param


@pytest.fixture
def levels_sent(server, dialect, conforms):
    def ask(effort, *refusals, **changes):
        server.raw_bodies, server.refusals = [], list(reversed(refusals))
        server.ask([], replace(server.request, effort=effort, **changes))
        bodies = [json.loads(body) for body in server.raw_bodies]
        assert all(conforms(body, BODIES[dialect.name]) for body in bodies)
        return [level_in(body) for body in bodies]

    return ask


def level_in(body):
    options = body.get("reasoning") or body.get("output_config") or {}
    return options.get("effort") or body.get("reasoning_effort")


def supported(names):
    return {name: {"supported": True} for name in names.split()}


def test_each_level_is_sent_and_none_by_default(levels_sent):
    assert levels_sent("") == [None]
    for effort in ("low", "medium", "high", "max"):
        assert levels_sent(effort) == [effort]


def test_a_refused_level_gives_way_to_the_nearest_and_spares_the_others(levels_sent):
    assert levels_sent("max", "bad effort", "bad effort") == ["max", "xhigh", "high"]
    assert levels_sent("max") == ["high"]
    assert levels_sent("low") == ["low"]


def test_a_refused_parameter_is_left_out_from_then_on(levels_sent):
    assert levels_sent("high", *["Unknown parameter: effort"] * 2) == ["high", "medium", None]
    assert levels_sent("high") == [None]
    assert levels_sent("high", model="another") == ["high"]


def test_nothing_is_remembered_when_the_effort_was_not_at_fault(levels_sent):
    with pytest.raises(ModelError, match="best effort"):
        levels_sent("high", *["We made our best effort"] * 3)
    assert levels_sent("high") == ["high"]


@pytest.mark.parametrize("dialect", [CHAT, RESPONSES])
def test_off_is_the_least_that_the_model_takes(levels_sent):
    refusal = "Unsupported value: 'none' is not supported with the 'gpt-5-mini' model"
    assert levels_sent("off", refusal) == ["none", "minimal"]


@pytest.mark.parametrize("dialect", [RESPONSES])
def test_the_effort_outlives_refused_summaries_but_needs_a_model_that_reasons(server, levels_sent):
    levels_sent("low", "You must be verified to generate reasoning summaries")
    assert server.body["reasoning"] == {"effort": "low"}
    assert levels_sent("low", model="gpt-4.1") == [None]


@pytest.mark.parametrize("dialect", [MESSAGES])
@pytest.mark.parametrize(
    ("effort", "kinds", "levels", "thinking", "level"),
    [
        ("max", "adaptive", "low high max", ADAPTIVE, "max"),
        ("max", "adaptive", "low high", ADAPTIVE, "high"),
        ("off", "adaptive disabled between_tools", "low", {"type": "disabled"}, "low"),
        ("off", "adaptive between_tools", "low", {"type": "between_tools"}, "low"),
        ("off", "adaptive", "low", ADAPTIVE, "low"),
        ("low", "enabled", "", {"type": "enabled", "budget_tokens": 2048}, None),
        ("max", "enabled", "", {"type": "enabled", "budget_tokens": 20_000}, None),
        ("high", "disabled", "", None, None),
    ],
)
def test_capabilities_decide(server, levels_sent, effort, kinds, levels, thinking, level):
    capabilities = {"thinking": {"types": supported(kinds)}, "effort": supported(levels)}
    model = {"id": "some-model", "max_tokens": 40_000, "capabilities": capabilities}
    server.pages["/v1/models/some-model"] = (200, model)
    assert levels_sent(effort) == [level]
    assert server.body.get("thinking") == thinking
