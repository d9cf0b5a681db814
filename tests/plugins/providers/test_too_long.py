import pytest

from openprogram.api import ModelError
from openprogram_anthropic import MESSAGES
from openprogram_chat import CHAT
from openprogram_openai import RESPONSES

TOO_LONG = "prompt is too long: 213462 tokens > 200000 maximum"


@pytest.fixture
def dialect():
    return CHAT


def failure(server, events=()):
    with pytest.raises(ModelError) as raised:
        server.ask(events)
    return raised.value.cause, raised.value.window


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("input length and `max_tokens` exceed context limit: 9000 + 500 > 8192", 8192),
        ("maximum context length is 8192 tokens. Please reduce the length of the messages.", 8192),
        ("Input tokens exceed the configured limit of 8192 tokens.", 8192),
        ("Your input exceeds the context window of this model", 0),
        ("The prompt (length 9000) is longer than the maximum model length of 8192.", 8192),
        ("request (9000 tokens) exceeds the available context size (8192 tokens)", 8192),
        ("the request exceeds the available context size, try increasing it", 0),
        ("the model is loaded with context length of only 8192 tokens", 8192),
        ("initial prompt is greater than the context length (n_keep: 9000>= n_ctx: 8192)", 8192),
        ("Cannot truncate prompt with n_keep (9000) >= n_ctx (8192)", 8192),
        ("tokens to keep from the initial prompt is greater than the context length.", 0),
        ("input token count (9000) exceeds the maximum number of tokens allowed (8192)", 8192),
        ("9000 tokens, too large for model with 8192 maximum context length", 8192),
        ("Please reduce the length of the messages or completion.", 0),
    ],
)
def test_each_wording_is_known(message, window):
    assert ModelError.if_too_long(message).window == window


@pytest.mark.parametrize(
    ("status", "message", "expected"),
    [
        (400, TOO_LONG, ("too_long", 200_000)),
        (413, TOO_LONG, ("too_long", 200_000)),
        (429, TOO_LONG, ("transient", 0)),
        (413, "Request too large on tokens per minute (TPM): Limit 6000", ("rejected", 0)),
    ],
)
def test_both_status_and_wording_count(server, status, message, expected):
    server.refusal_status, server.refusals = status, [message]
    assert failure(server) == expected


@pytest.mark.parametrize(
    ("dialect", "event"),
    [
        (CHAT, {"error": TOO_LONG}),
        (CHAT, {"error": {"code": 400, "message": TOO_LONG}}),
        (RESPONSES, {"type": "response.failed", "response": {"error": {"message": TOO_LONG}}}),
        (MESSAGES, {"type": "error", "error": {"message": TOO_LONG}}),
    ],
)
def test_it_may_come_in_the_stream(server, event):
    assert failure(server, [event]) == ("too_long", 200_000)
